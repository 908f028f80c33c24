"""Ids are case-sensitive strings everywhere. These classes tie them to primary keys."""

import re
from functools import cache
from typing import Any
from uuid import UUID

from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, models
from django.utils.translation import gettext_lazy as _

from thumbs.errors import InvalidId

TYPE_PATTERN = r"[a-z][a-z0-9_]{0,31}"
ID_LENGTH = 200
# Listed, because `str.isprintable` differs between Pythons. Joiners stay, as scripts need them.
_UNPRINTABLE = (
    r"\x00-\x1f\x7f-\x9f\u2028\u2029"  # Controls and line breaks
    r"\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff"  # Invisible marks
    r"\ud800-\udfff\ufff9-\uffff"  # What a wrong encoding leaves
)
# A URL cannot hold `.` or `..`, and MySQL would ignore a space at the end.
ID_PATTERN = rf"(?!\s|\.\.?\Z)[^{_UNPRINTABLE}]{{1,{ID_LENGTH}}}(?<!\s)"
MAX_INTEGER = 2**63 - 1

_is_id = re.compile(ID_PATTERN).fullmatch
_is_hex = re.compile(r"[0-9A-Fa-f-]{32,64}").fullmatch


def external_id(text: str) -> str:
    """Check an id that another system chose."""
    if not _is_id(text):
        raise InvalidId
    return text


class PrimaryKey:
    """The integer key of a model's table."""

    def __init__(self, model: type[models.Model], field: "models.Field[Any, Any]") -> None:
        self.model = model
        self.field = field

    def canonical(self, text: str) -> str:
        """Give the one spelling of this id, so that `007` and `7` are not two things."""
        if text.isascii() and text.isdigit() and len(text) <= 64:
            number = int(text)
            if number <= MAX_INTEGER:
                return str(number)
        raise InvalidId(_("An id of this type is a whole number from 0 to 9223372036854775807."))

    def to_db(self, text: str) -> object:
        """Give the column's value for a canonical id, or None if no row can have it."""
        try:
            number = int(text)
        except ValueError:
            return None
        return number if 0 <= number <= MAX_INTEGER else None

    def from_db(self, value: object) -> str:
        return str(self.field.to_python(value))


class UserKey(PrimaryKey):
    """The integer key of the users. Where likes are kept, a negative one is a guest's."""

    def to_db(self, text: str) -> object:
        try:
            number = int(text)
        except ValueError:
            return None
        return number if abs(number) <= MAX_INTEGER else None


class UuidKey(PrimaryKey):
    def canonical(self, text: str) -> str:
        try:
            return str(UUID(text if _is_hex(text) else ""))
        except ValueError:
            raise InvalidId(_("An id of this type is a UUID.")) from None

    def to_db(self, text: str) -> object:
        try:
            return self.field.get_db_prep_value(UUID(text), connection)
        except ValueError:
            return None


class TextKey(PrimaryKey):
    """A key such as a slug. An id must be spelt just as its row's key is, in any collation."""

    def canonical(self, text: str) -> str:
        return external_id(text)

    def to_db(self, text: str) -> object:
        return text if _is_id(text) else None


def primary_key(model: type[models.Model]) -> PrimaryKey:
    field: Any = model._meta.pk
    while field.is_relation:
        field = field.target_field
    if isinstance(field, models.IntegerField):
        return PrimaryKey(model, field)
    if isinstance(field, models.UUIDField):
        return UuidKey(model, field)
    if isinstance(field, models.CharField | models.TextField):
        return TextKey(model, field)
    raise ImproperlyConfigured(f"thumbs needs an integer, UUID or text key on {model._meta.label}.")


@cache
def user_key() -> PrimaryKey:
    key = primary_key(get_user_model())
    if isinstance(key, TextKey):
        raise ImproperlyConfigured("thumbs needs an integer or UUID key on the user model.")
    return key if isinstance(key, UuidKey) else UserKey(key.model, key.field)
