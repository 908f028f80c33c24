"""Working off the outbox: oldest first for each destination, and at least once."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from threading import Thread
from time import monotonic

from django.db import connections
from django.db.models import Max, QuerySet
from django.db.models.functions import Length
from django.utils import timezone

from thumbs.db.locks import sole, writing
from thumbs.db.outages import put_off
from thumbs.events import payloads
from thumbs.events.destinations import NAMES, Destination, configured
from thumbs.events.failures import Undelivered
from thumbs.events.outbox import BATCH_SIZE
from thumbs.models import DeadLetter, EventBatch
from thumbs.signals import Event
from thumbs.values import clock
from thumbs.values.batches import batched

logger = logging.getLogger(__name__)

# The seconds to wait after each failure, a day in all. The failure after the last is final.
BACKOFF = (5, 15, 30, 60, 120, 300, 600, 1200, 1800, *[3600] * 23)
BURIED_AT_ONCE = 100
THREAD_SECONDS = 30
# What joins the batch at the head of a queue: about a full wave of the webhook's calls.
JOINED_LENGTH, JOINED_BATCHES = 1_500_000, 5000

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


def ages() -> dict[str, float]:
    """Give the seconds for which the oldest batch has waited, for each destination with one."""
    heads = {name: _queue(name).values_list("created_at", flat=True).first() for name in NAMES}
    return {name: clock.age(created_at) for name, created_at in heads.items() if created_at}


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
        # One that was begun goes on as it is. The signal's receivers gain nothing from a big one.
        if not (batch.attempts or batch.version) and name != "signal":
            _join(queue, batch)
        events = payloads.load(batch.payload)
        try:
            rest = destination(events, deadline)
        except Undelivered as error:
            _fail(queue, batch, error.rest, f"{name}: {error}")
            return sent + len(events) - len(error.rest)
        sent += len(events) - len(rest)
        if not rest:
            _as_read(batch).delete()
        elif len(rest) < len(events):
            _rewrite(batch, payload=payloads.dump(rest), attempts=0, due_at=timezone.now())
        if monotonic() > deadline:
            break
    return sent


def _as_read(batch: EventBatch) -> QuerySet[EventBatch]:
    """Match the batch unless another process, which also believes it is alone, has added to it."""
    return EventBatch.objects.filter(pk=batch.pk, version=batch.version)


def _rewrite(batch: EventBatch, **fields: object) -> bool:
    if done := bool(_as_read(batch).update(version=batch.version + 1, **fields)):
        vars(batch).update(fields, version=batch.version + 1)
    return done


def _events(batches: Iterable[EventBatch]) -> list[Event]:
    return [event for batch in batches for event in payloads.load(batch.payload)]


def _join(queue: QuerySet[EventBatch], head: EventBatch) -> None:
    """Move the events that follow into the first batch, so that they can be sent together."""
    if keys := list(_fitting(queue.filter(pk__gt=head.pk), JOINED_LENGTH - len(head.payload))):
        with writing():
            joined = queue.filter(pk__in=keys)
            if _rewrite(head, payload=payloads.dump(_events([head, *joined.select_for_update()]))):
                joined.delete()


def _fitting(batches: QuerySet[EventBatch], room: int) -> Iterator[int]:
    """Give the keys of the first batches that fit. Telling a length reads it, so ask for few."""
    after, most = None, 16
    while most < JOINED_BATCHES:
        following = batches.filter(pk__gt=after) if after else batches
        lengths = list(following.values_list("pk", Length("payload"))[:most])
        for after, length in lengths:
            if (room := room - length) < 0:
                return
            yield after
        if len(lengths) < most:
            return
        most *= 2


def _fail(
    queue: QuerySet[EventBatch], batch: EventBatch, rest: Sequence[Event], cause: str
) -> None:
    if batch.attempts >= len(BACKOFF):
        with writing():
            if _rewrite(batch, payload=payloads.dump(rest)):
                _bury(queue, batch, cause)
        return
    wait = BACKOFF[batch.attempts]
    logger.warning("Events were not delivered (%s). Trying again in %d s.", cause, wait)
    _rewrite(
        batch,
        payload=payloads.dump(rest),
        attempts=batch.attempts + 1,
        due_at=timezone.now() + timedelta(seconds=wait),
        last_behind=batch.last_behind if batch.attempts else queue.aggregate(end=Max("pk"))["end"],
    )


def _bury(queue: QuerySet[EventBatch], head: EventBatch, cause: str) -> None:
    """Give up on a batch, and on those that waited behind it all day.

    Were each to get a day of its own, the queue of a dead destination would grow for ever.
    """
    behind = queue.filter(pk__gt=head.pk, pk__lte=head.last_behind or 0)
    overdue = [head, *behind[:BURIED_AT_ONCE]]
    buried, following = overdue[:BURIED_AT_ONCE], overdue[BURIED_AT_ONCE:]
    events = _events(buried)
    logger.error("Gave up on %d events (%s).", len(events), cause)
    DeadLetter.objects.bulk_create(
        DeadLetter(kind=DeadLetter.Kind.EVENTS, record=payloads.dump(some), cause=cause)
        for some in batched(events, BATCH_SIZE)
    )
    queue.filter(pk__in=[batch.pk for batch in buried]).delete()
    queue.filter(pk__in=[batch.pk for batch in following]).update(
        attempts=head.attempts, last_behind=head.last_behind
    )
