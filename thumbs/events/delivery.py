"""Working off the outbox: oldest first for each destination, and at least once."""

import logging
from datetime import timedelta
from threading import Thread
from time import monotonic

from django.db import connections, transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from thumbs.db.locks import sole
from thumbs.db.outages import put_off
from thumbs.events import payloads
from thumbs.events.destinations import Destination, Undelivered, configured
from thumbs.events.outbox import in_use
from thumbs.models import DeadLetter, EventBatch
from thumbs.values import clock

logger = logging.getLogger(__name__)

# The seconds to wait after each failure, a day in all. The failure after the last is final.
BACKOFF = (5, 15, 30, 60, 120, 300, 600, 1200, 1800, *[3600] * 23)
BURIED_AT_ONCE = 100
THREAD_SECONDS = 30
NEGLECT = timedelta(hours=1)

_threads: dict[str, Thread] = {}  # This process's latest for each destination.


def deliver_due(*, budget: float = 5) -> int:
    """Deliver for up to `budget` seconds per destination, and give the number of events sent.

    A call that is under way at the deadline is finished. A destination that another process is
    serving is left to it.
    """
    return sum(deliver_alone(name, each, budget) for name, each in configured().items())


def deliver_in_background(*, wait: float) -> None:
    """Give each destination a thread, unless it still has one, and wait `wait` seconds at most.

    Nothing can stop a receiver that hangs, so it must not run in a slot that the sync needs.
    """
    deadline, started = monotonic() + wait, []
    for name, destination in configured().items():
        if name not in _threads or not _threads[name].is_alive():
            _threads[name] = Thread(target=_run_thread, args=(name, destination), daemon=True)
            _threads[name].start()
            started.append(_threads[name])
    for thread in started:
        thread.join(max(deadline - monotonic(), 0))


def neglected() -> list[str]:
    """Give the destinations whose oldest batch has long been due, and has not been tried."""
    return [name for name in in_use() if _overdue_seconds(name) > NEGLECT.total_seconds()]


def _overdue_seconds(name: str) -> float:
    due_at = _queue(name).values_list("due_at", flat=True).first()
    return clock.without_steps((timezone.now() - due_at).total_seconds()) if due_at else 0


def _run_thread(name: str, destination: Destination) -> None:
    try:
        with put_off("The delivery of events"):
            deliver_alone(name, destination, THREAD_SECONDS)
    except Exception:  # No task is left to report it.
        logger.exception("The delivery of events failed.")
    finally:
        connections.close_all()


def deliver_alone(name: str, destination: Destination, budget: float) -> int:
    with sole(f"events.{name}") as alone:
        return _deliver(name, destination, monotonic() + budget) if alone else 0


def _queue(name: str) -> QuerySet[EventBatch]:
    return EventBatch.objects.filter(destination=name).order_by("pk")


def _is_due(batch: EventBatch) -> bool:
    """A wait that is longer than the one that was set means that the clock has stepped back."""
    if not batch.attempts:
        return True
    left = (batch.due_at - timezone.now()).total_seconds()
    return not 0 < left <= BACKOFF[batch.attempts - 1]


def _deliver(name: str, destination: Destination, deadline: float) -> int:
    queue, sent = _queue(name), 0
    while (batch := queue.first()) and _is_due(batch):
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
        attempts=batch.attempts + 1,
        due_at=timezone.now() + timedelta(seconds=wait),
        last_behind=batch.last_behind if batch.attempts else queue.aggregate(end=Max("pk"))["end"],
    )


@transaction.atomic
def _bury(queue: QuerySet[EventBatch], head: EventBatch, cause: str) -> None:
    """Give up on a batch, and on those that waited behind it all day.

    Were each to get a day of its own, the queue of a dead destination would grow for ever.
    """
    behind = queue.filter(pk__gt=head.pk, pk__lte=head.last_behind or 0)
    overdue = [head, *behind[:BURIED_AT_ONCE]]
    buried, following = overdue[:BURIED_AT_ONCE], overdue[BURIED_AT_ONCE:]
    logger.error("Gave up on %d batches of events (%s).", len(buried), cause)
    DeadLetter.objects.bulk_create(
        DeadLetter(kind=DeadLetter.Kind.EVENTS, record=batch.payload, cause=cause)
        for batch in buried
    )
    queue.filter(pk__in=[batch.pk for batch in buried]).delete()
    queue.filter(pk__in=[batch.pk for batch in following]).update(
        attempts=head.attempts, last_behind=head.last_behind
    )
