"""Checking session cookies, alone or many at once, as `django.contrib.auth.get_user` does."""

import re
from collections.abc import Collection
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends import db
from django.utils.crypto import constant_time_compare
from rest_framework.exceptions import NotAuthenticated

from thumbs.access.credentials import Ticket
from thumbs.access.tickets import Standing
from thumbs.values.people import NOBODY
from users import queries
from users.models import User

_is_key = re.compile(r"[a-z0-9]{32}").fullmatch  # As Django makes them.


class SessionStore(db.SessionStore):
    """A malformed key is none. PostgreSQL would refuse a query for one with a NUL."""

    def __init__(self, session_key: str | None = None) -> None:
        super().__init__(session_key if _is_key(session_key or "") else None)


class NotSignedIn(NotAuthenticated):
    def __init__(self) -> None:
        self.detail = self.default_detail  # type: ignore[assignment]


def ticket(session_key: str) -> Ticket:
    return Ticket(session_key, verify)


def verify(keys: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    """A cookie that signs nobody in reads as a visitor."""
    stored, decode = queries.sessions(list(filter(_is_key, keys))), SessionStore().decode
    sessions = {key: decode(data) for key, data in stored.items()}
    pks = {int(data[SESSION_KEY]) for data in sessions.values() if SESSION_KEY in data}
    people, anyone = {}, User()  # The hash rests on the password alone.
    for person, password in queries.passwords(pks).items():
        anyone.password = password
        people[person.id] = person, anyone.get_session_auth_hash()

    def verdict(data: dict[str, Any]) -> Standing | Exception:
        person, expected = people.get(data.get(SESSION_KEY, ""), (None, ""))
        if person and constant_time_compare(data.get(HASH_SESSION_KEY, ""), expected):
            return Standing(str(person))
        return NotSignedIn() if writes else Standing(str(NOBODY))

    return {key: verdict(sessions.get(key, {})) for key in keys}
