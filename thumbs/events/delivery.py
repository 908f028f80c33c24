"""Working off the outbox: oldest first for each destination, and at least once."""

import logging
from datetime import timedelta
from time import monotonic

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from thumbs.db.locks import sole
from thumbs.events import payloads
from thumbs.events.destinations import Destination, Undelivered, configured
from thumbs.models import DeadLetter, EventBatch

logger = logging.getLogger(__name__)

# The seconds to wait after each failure, a day in all. The failure after the last is final.
BACKOFF = (5, 15, 30, 60, 120, 300, 600, 1200, 1800, *[3600] * 23)
BURIED_AT_ONCE = 100


def deliver_due(*, budget: float = 5) -> int:
    """Deliver for up to `budget` seconds per destination, and give the number of events sent.

    A call that is under way at the deadline is finished. A destination that another process is
    serving is left to it.
    """
    sent = 0
    for name, destination in configured().items():
        with sole(f"events.{name}") as alone:
            if alone:
                sent += _deliver(name, destination, monotonic() + budget)
    return sent


def _deliver(name: str, destination: Destination, deadline: float) -> int:
    queue = EventBatch.objects.filter(destination=name).order_by("pk")
    sent = 0
    while (batch := queue.first()) and batch.due_at <= timezone.now():
        events = payloads.load(batch.payload)
        try:
            rest = destination(events, deadline)
        except Undelivered as error:
            _fail(queue, batch, f"{name}: {error}")
            break
        sent += len(events) - len(rest)
        if rest:
            queue.filter(pk=batch.pk).update(payload=payloads.dump(rest))
        else:
            batch.delete()
        if monotonic() > deadline:
            break
    return sent


def _fail(queue: QuerySet[EventBatch], batch: EventBatch, cause: str) -> None:
    if batch.attempts >= len(BACKOFF):
        _bury(queue, batch, cause)
        return
    wait = BACKOFF[batch.attempts]
    logger.warning("Events were not delivered (%s). Trying again in %d s.", cause, wait)
    queue.filter(pk=batch.pk).update(
        attempts=batch.attempts + 1, due_at=timezone.now() + timedelta(seconds=wait)
    )


@transaction.atomic
def _bury(queue: QuerySet[EventBatch], head: EventBatch, cause: str) -> None:
    """Give up on a batch, and on those that waited behind it all day.

    Were each to get a day of its own, the queue of a dead destination would grow for ever.
    """
    day_ago = timezone.now() - timedelta(seconds=sum(BACKOFF))
    behind = queue.filter(pk__gt=head.pk)[:BURIED_AT_ONCE]
    overdue = [head, *(batch for batch in behind if batch.created_at < day_ago)]
    buried, following = overdue[:BURIED_AT_ONCE], overdue[BURIED_AT_ONCE:]
    logger.error("Gave up on %d batches of events (%s).", len(buried), cause)
    DeadLetter.objects.bulk_create(
        DeadLetter(kind=DeadLetter.Kind.EVENTS, record=batch.payload, cause=cause)
        for batch in buried
    )
    queue.filter(pk__in=[batch.pk for batch in buried]).delete()
    queue.filter(pk__in=[batch.pk for batch in following]).update(attempts=head.attempts)
