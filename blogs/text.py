"""What counts as text, in the site's forms, the admin and the API."""

from typing import Any
from unicodedata import category

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

_UNSEEN = {"Cc", "Cf", "Me", "Mn", "Zl", "Zp", "Zs"}  # Controls, lone marks and spaces.
_BLANK_SIGNS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul's fillers and Braille's space.


def validate_visible(text: str) -> None:
    if all(category(each) in _UNSEEN or each in _BLANK_SIGNS for each in text):
        raise ValidationError(_("Write something that can be seen."), "invisible")


class TextField(forms.CharField):
    default_validators = [validate_visible]

    def to_python(self, value: Any) -> str:
        """A browser sends each line break as two characters."""
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        """No `maxlength`, with which a browser cuts pasted text short and counts emoji twice."""
        return {}
