"""Strings of Django's that its Chinese catalogue lacks. Marked here, they get into ours."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

STRINGS = [
    _("Add link"),
    _("After you’ve created a user, you’ll be able to edit more user options."),
    _("Change or view list link"),
    _("Error:"),
    _("Model name"),
    ngettext_lazy(
        "This password is too short. It must contain at least %d character.",
        "This password is too short. It must contain at least %d characters.",
    ),
]
