"""Checking many session cookies at once, by the rules of `django.contrib.auth.get_user`."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from rest_framework.exceptions import NotAuthenticated

from thumbs.access.credentials import Ticket
from thumbs.access.tickets import Standing
from thumbs.values.people import NOBODY, Person
from users.models import User


class NotSignedIn(NotAuthenticated):
    def __init__(self) -> None:
        self.detail = self.default_detail  # type: ignore[assignment]


def ticket(session_key: str) -> Ticket:
    return Ticket(session_key, verify)


def verify(keys: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    """A cookie that signs nobody in reads as a visitor."""
    live = Session.objects.filter(session_key__in=keys, expire_date__gt=timezone.now())
    decode = SessionStore().decode
    sessions = {key: decode(data) for key, data in live.values_list("pk", "session_data")}
    ids = {data[SESSION_KEY] for data in sessions.values() if SESSION_KEY in data}
    active = User.objects.filter(pk__in=ids, is_active=True)
    users = {str(user.pk): user for user in active.only("password", "username", "date_joined")}

    def verdict(data: dict[str, Any]) -> Standing | Exception:
        user = users.get(data.get(SESSION_KEY, ""))
        if user and constant_time_compare(
            data.get(HASH_SESSION_KEY, ""), user.get_session_auth_hash()
        ):
            return Standing(str(Person.of(user)))
        return NotSignedIn() if writes else Standing(str(NOBODY))

    return {key: verdict(sessions.get(key, {})) for key in keys}
