"""Putting events that were given up back into the outbox."""

from collections.abc import Callable, Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from thumbs.db.locks import writing
from thumbs.events import outbox, payloads
from thumbs.models import DeadLetter, EventBatch
from thumbs.values.batches import batched

LETTERS_AT_ONCE = 100
_AHEAD = 2**62  # Queues go by key, and these events are older than any that wait.


def resendable(destinations: Sequence[str]) -> Q:
    """Match the letters for these destinations. A letter's cause begins with its destination."""
    causes = Q(pk__in=[])
    for name in destinations:
        causes |= Q(cause__startswith=f"{name}:")
    return Q(kind=DeadLetter.Kind.EVENTS) & causes


def resend(
    letters: QuerySet[DeadLetter], log: Callable[[list[DeadLetter]], object] | None = None
) -> int:
    """Queue the events of those letters whose destination is in use, and give their number."""
    events, served = 0, set()
    with writing():  # All at once, or delivery could go on from an early letter to newer events.
        keys = letters.filter(resendable(outbox.in_use())).order_by("pk")
        for some in batched(list(keys.values_list("pk", flat=True)), LETTERS_AT_ONCE):
            rows = DeadLetter.objects.filter(pk__in=some).order_by("pk")
            found = list(rows.select_for_update())
            batches = EventBatch.objects.bulk_create(map(_as_batch, found))
            events += sum(len(payloads.load(batch.payload)) for batch in batches)
            served |= {batch.destination for batch in batches}
            if log and found:
                log(found)
            rows.delete()
        if served:
            failed = EventBatch.objects.filter(destination__in=served, attempts__gt=0)
            failed.update(due_at=timezone.now())
            outbox.queued.send(EventBatch)
    return events


def _as_batch(letter: DeadLetter) -> EventBatch:
    destination = letter.cause.partition(":")[0]
    return EventBatch(pk=letter.pk - _AHEAD, destination=destination, payload=letter.record)
