"""Naming users at the last moment. The outbox holds only ids, so it outlives no one's deletion."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth import get_user_model

from thumbs.signals import Event
from thumbs.values.guests import is_guest
from thumbs.values.people import describe


def named(events: Sequence[Event]) -> list[Event]:
    """Give the events with their users as they are now. A deleted user has only an id."""
    users = get_user_model()._base_manager.filter(pk__in={event.user["id"] for event in events})
    people = {str(user.pk): describe(user) for user in users}
    return [
        replace(event, user=people.get(event.user["id"]) or _nameless(event.user["id"]))
        for event in events
    ]


def _nameless(user: str) -> dict[str, Any]:
    return {"id": user, "guest": True} if is_guest(user) else {"id": user}
