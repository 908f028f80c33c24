"""What thumbs knows of users, whichever user model the project has.

A primary key can come round again, as when the database goes back in time. So a user's cached
likes and credentials also carry a fingerprint. It has two halves, from the username and from the
time of joining, and two fingerprints are one person's if either half agrees.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, Protocol
from zlib import crc32

from django.contrib.auth import get_user_model
from django.db import models

from thumbs.values.times import to_ms

_HALF = 2**26  # Both must fit in a sorted set's score.


class Person(NamedTuple):
    id: str
    fingerprint: str = ""  # Empty for whoever has the id now.

    @classmethod
    def of(cls, user: Any) -> "Person":
        """Give a user as thumbs knows them. An anonymous one is NOBODY."""
        if known := getattr(type(user), "as_person", None):
            return known(user)
        if user.pk is None:
            return NOBODY
        if traits() and isinstance(user, get_user_model()) and not user._state.adding:
            return cls(str(user.pk), fingerprint(*(getattr(user, t.attname) for t in traits())))
        return cls(str(user.pk))

    @classmethod
    def parse(cls, text: str) -> "Person | None":
        user, colon, found = text.partition(":")
        return cls(user, found) if colon else None

    def __str__(self) -> str:
        return f"{self.id}:{self.fingerprint}"


NOBODY = Person("")


@cache
def traits() -> tuple["models.Field[Any, Any]", ...]:
    """Give the two columns of a fingerprint, or none if the model cannot have or need one."""
    model = get_user_model()
    columns = {field.name: field for field in model._meta.local_concrete_fields}
    name, joined = columns.get(model.USERNAME_FIELD), columns.get("date_joined")
    if not isinstance(name, models.CharField) or isinstance(model._meta.pk, models.UUIDField):
        return ()
    return name, joined if isinstance(joined, models.DateTimeField) else columns.get(
        "password", name
    )


def fingerprint(name: str | None, other: object) -> str:
    """Give a score below -1, which no like has. `other` is a time, in ms or not, or a text."""
    first = crc32((name or "").encode())
    if isinstance(other, datetime) and other.tzinfo:
        other = to_ms(other)
    elif not isinstance(other, int):
        other = crc32(str(other).encode()) if other else first
    return str((first % _HALF - _HALF - 1) * _HALF + other % _HALF)


def differ(one: str | None, other: str | None) -> bool:
    """Tell whether two fingerprints are known, and are not one person's, as write.lua does."""
    if not one or not other or one == other:
        return False
    halves = zip(divmod(int(one), _HALF), divmod(int(other), _HALF), strict=True)
    return all(mine != theirs for mine, theirs in halves)


class Directory(Protocol):
    """The users of another system. The user model then has their id there in `external_id`."""

    def checked(self, external_id: str) -> str:
        """Give the id back, or raise a ThumbsError that says what is wrong with it."""

    def resolve(self, ids: Iterable[str]) -> Mapping[str, str]:
        """Give `str(user.pk)` for the ids of active users, creating the users who are new."""


_directories: list[Directory] = []


def register_directory(users: Directory) -> None:
    _directories[:] = [users]


def directory() -> Directory | None:
    return _directories[0] if _directories else None


def describe(user: Any) -> dict[str, str]:
    """Give what answers and events show of a user."""
    shown = {"id": str(user.pk), "username": user.get_username()}
    if _directories and user.external_id:
        shown["external_id"] = user.external_id
    return shown
