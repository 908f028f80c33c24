"""Writing events in the transaction that stores their changes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from django.db import DEFAULT_DB_ALIAS, transaction
from django.dispatch import Signal
from django.utils import timezone

from thumbs import reactions
from thumbs.db import shared_settings
from thumbs.events import payloads
from thumbs.events.destinations import NAMES, configured
from thumbs.models import EventBatch
from thumbs.signals import LIKED, UNLIKED, Event
from thumbs.values.batches import batched
from thumbs.values.records import LIKE, REFRESH, Record
from thumbs.values.times import from_stamp

BATCH_SIZE = 500

queued = Signal()  # Sent inside the transaction.


def in_use() -> list[str]:
    """Give the destinations that any process has had, this one included, and none has retired."""
    shared = shared_settings.merge({_setting(name): "" for name in configured()})
    return [name for name in NAMES if _setting(name) in shared]


def announce_after_migrate(*, using: str, apps: Any = None, **_: Any) -> None:
    """Put this process's destinations in use before any worker has run. `flush` sends no `apps`."""
    if apps and using == DEFAULT_DB_ALIAS:
        with suppress(LookupError):  # Migrated to a state without the table.
            apps.get_model("thumbs", "SharedSetting")
            in_use()


@transaction.atomic
def retire(destination: str) -> int:
    """Queue nothing more for the destination, and drop its batches. Give their number."""
    shared_settings.withdraw([_setting(destination)])
    return EventBatch.objects.filter(destination=destination).delete()[0]


def record(changes: Sequence[Record]) -> None:
    """Queue an event per change for each destination in use."""
    if not changes or not (destinations := in_use()):
        return
    now, palettes = timezone.now(), reactions.shared_palettes()

    def name(type_name: str, reaction: str | None) -> str | None:
        palette = palettes.get(type_name)
        return palette.name(reaction) if palette and reaction is not None else None

    events = (
        Event(
            str(uuid4()),
            LIKED if kind == LIKE else UNLIKED,
            *item.parts,
            {"id": user},
            now if kind == REFRESH else from_stamp(time),
            reaction=name(item.type, reaction if kind == LIKE else None),
            previous=name(item.type, previous),
        )
        for item, user, kind, time, _, reaction, previous in changes
    )
    EventBatch.objects.bulk_create(
        EventBatch(destination=destination, payload=payload)
        for payload in map(payloads.dump, batched(events, BATCH_SIZE))
        for destination in destinations
    )
    queued.send(EventBatch)


def _setting(destination: str) -> str:
    return f"events.{destination}"
