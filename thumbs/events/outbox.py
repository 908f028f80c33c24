"""Writing events in the transaction that stores their changes."""

from collections.abc import Sequence
from uuid import uuid4

from django.contrib.auth import get_user_model
from django.utils import timezone

from thumbs.events import payloads
from thumbs.events.destinations import configured
from thumbs.models import EventBatch
from thumbs.signals import LIKED, UNLIKED, Event
from thumbs.values.batches import batched
from thumbs.values.people import describe
from thumbs.values.records import LIKE, REFRESH, Record
from thumbs.values.times import from_stamp

BATCH_SIZE = 500


def record(changes: Sequence[Record]) -> None:
    """Queue an event per change for each destination. With no destination, do nothing."""
    destinations = configured()
    if not destinations or not changes:
        return
    users = get_user_model()._base_manager.filter(pk__in={change.user for change in changes})
    people = {str(user.pk): describe(user) for user in users}
    now = timezone.now()
    events = (
        Event(
            str(uuid4()),
            LIKED if kind == LIKE else UNLIKED,
            *item.parts,
            people.get(user) or {"id": user},
            now if kind == REFRESH else from_stamp(time),
        )
        for item, user, kind, time, _ in changes
    )
    EventBatch.objects.bulk_create(
        EventBatch(destination=destination, payload=payload)
        for payload in map(payloads.dump, batched(events, BATCH_SIZE))
        for destination in destinations
    )
