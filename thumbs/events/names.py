"""Naming users at the last moment. The outbox holds only ids, so it outlives no one's deletion."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth import get_user_model

from thumbs.db import details
from thumbs.registry import stored_type
from thumbs.signals import Event
from thumbs.values.guests import is_guest
from thumbs.values.items import Item
from thumbs.values.people import describe


def named(events: Sequence[Event]) -> list[Event]:
    """Name the events' users and owners as they are now. A deleted user has only an id."""
    owners = details.owners_of({Item.of(event.item_type, event.item_id) for event in events})
    keys = {item: owner for item, owner in owners.items() if not stored_type(item.type).external}
    wanted = {*keys.values(), *(event.user["id"] for event in events)}
    people = {
        str(user.pk): describe(user)
        for user in get_user_model()._base_manager.filter(pk__in=wanted)
    }
    shown = {**owners, **{item: people.get(key) for item, key in keys.items()}}
    return [
        replace(
            event,
            user=people.get(event.user["id"]) or _nameless(event.user["id"]),
            owner=shown.get(Item.of(event.item_type, event.item_id)),
        )
        for event in events
    ]


def _nameless(user: str) -> dict[str, Any]:
    return {"id": user, "guest": True} if is_guest(user) else {"id": user}
