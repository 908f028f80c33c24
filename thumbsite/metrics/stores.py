"""The sync's figures. They come from the stores, so every web server gives the same ones."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import ProgrammingError
from django.db.models import Sum
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.models import SyncCursor
from thumbs.ops.schedules import compensation_is_due
from thumbs.ops.status import Status, pulse, status


def collect() -> Iterator[Metric]:
    """Give what the stores can tell. A figure that is unknown is left out, never given as 0."""
    try:
        now = status()
    except ProgrammingError:  # `migrate` has yet to run.
        now = pulse()
    up = GaugeMetricFamily("thumbs_store_up", "Whether the store answers.", labels=["store"])
    if not now.direct:
        up.add_metric(["redis"], now.redis_up)
    up.add_metric(["mysql"], now.mysql_up)
    yield up
    for name, meaning, value in _gauges(now):
        if value is not None:
            yield GaugeMetricFamily(f"thumbs_{name}", meaning, value)
    if now.mysql_up:
        with suppress(ProgrammingError, *DATABASE_OUTAGES):
            stored = SyncCursor.objects.aggregate(total=Sum("changes_stored", default=0))["total"]
            yield CounterMetricFamily("thumbs_changes_stored", "Changes synced.", stored)
            yield GaugeMetricFamily(
                "thumbs_compensation_due",
                "Whether last night's compensation has yet to finish.",
                compensation_is_due(),
            )


def _gauges(now: Status) -> Iterator[tuple[str, str, float | None]]:
    yield "backlog_changes", "Changes that wait in Redis.", now.pending
    yield "sync_lag_seconds", "The age of the oldest unsynced change.", now.lag_seconds
    yield "dead_letters", "Changes and events that were given up on.", now.dead_letters
    yield "waiting_event_batches", "Batches of events in the outbox.", now.waiting_events
    yield "outbox_age_seconds", "The age of the oldest undelivered event.", now.outbox_age_seconds
    yield "pending_deletions", "Deleted items and users with likes left.", now.pending_deletions
    if synced := now.last_sync_at:
        yield "last_sync_timestamp_seconds", "The slowest shard's last sync.", synced.timestamp()
    if (run := now.last_compensation) and (finished := run.finished_at):
        yield "last_compensation_timestamp_seconds", "When it finished.", finished.timestamp()
        yield "drift_repaired", "Repairs that the last compensation made.", run.repaired
