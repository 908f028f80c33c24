"""Strings that Django's Chinese catalogue lacks or gets wrong. Marked here, they get into ours."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

STRINGS = [
    _("Add link"),
    _("After you’ve created a user, you’ll be able to edit more user options."),
    _("Change or view list link"),
    _(
        "Enter a valid username. This value may contain only letters, numbers, and "
        "@/./+/-/_ characters."
    ),
    _("Error:"),
    _("Model name"),
    ngettext_lazy(
        "This password is too short. It must contain at least %d character.",
        "This password is too short. It must contain at least %d characters.",
    ),
]
