"""How the sync is doing, for the admin, `thumb_status`, the probes and the metrics."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection

from thumbs import selectors
from thumbs.db.outages import MYSQL_OUTAGES, OUTAGES
from thumbs.errors import Unavailable
from thumbs.models import Compensation, DeadLetter, Deletion, EventBatch, Rebuild, SyncCursor
from thumbs.ops import stored_types
from thumbs.redis import server, slices
from thumbs.values.states import HotItem

MAX_LAG_SECONDS = 60


@dataclass
class Status:
    """A figure is None when the store that knows it is down, or when it has never happened."""

    redis_up: bool = False
    pending: int | None = None  # Changes that wait in Redis.
    lag_seconds: float | None = None  # The age of the oldest of them.
    closed_shards: list[int] = field(default_factory=list)
    loss_window: str | None = None
    hot_items: list[HotItem] = field(default_factory=list)

    mysql_up: bool = False
    last_sync_at: datetime | None = None  # Of the shard that is furthest behind.
    last_compensation: Compensation | None = None  # The last that finished.
    # It may have lost the changes between its `lost_since` and its `created_at`.
    last_rebuild: Rebuild | None = None
    dead_letters: int | None = None
    pending_deletions: int | None = None
    waiting_events: int | None = None  # Batches in the outbox.
    unregistered_types: list[str] = field(default_factory=list)  # That have stored likes.

    @property
    def is_behind(self) -> bool:
        return (self.lag_seconds or 0) > MAX_LAG_SECONDS


def pulse() -> Status:
    """Ask each store once: whether it answers, and for the backlog."""
    found = Status()
    with suppress(Unavailable):
        backlogs = slices.backlogs()
        found.redis_up = True
        found.pending = sum(backlog.records for backlog in backlogs)
        found.lag_seconds = max(backlog.lag_seconds for backlog in backlogs)
        found.closed_shards = [number for number, each in enumerate(backlogs) if each.closed]
    with suppress(*MYSQL_OUTAGES), connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        found.mysql_up = True
    return found


def status() -> Status:
    """Give all that the stores that are up can tell."""
    found = pulse()
    if found.mysql_up:
        try:
            _add_records(found)
        except MYSQL_OUTAGES:
            found.mysql_up = False
    if found.redis_up:
        with suppress(*OUTAGES):
            found.loss_window = server.loss_window(server.setups())
            found.hot_items = selectors.hot_items()
    return found


def last_sync_at() -> datetime | None:
    times = SyncCursor.objects.filter(last_run_at__isnull=False).order_by("last_run_at")
    return times.values_list("last_run_at", flat=True).first()


def _add_records(found: Status) -> None:
    found.last_sync_at = last_sync_at()
    finished = Compensation.objects.filter(finished_at__isnull=False)
    found.last_compensation = finished.order_by("started_at").last()
    found.last_rebuild = Rebuild.objects.order_by("pk").last()
    found.dead_letters = DeadLetter.objects.count()
    found.waiting_events = EventBatch.objects.count()
    found.unregistered_types = stored_types.unregistered()
    # A user's deletion has a row in every shard.
    of_users = Deletion.objects.exclude(user_id="").values("user_id").distinct()
    found.pending_deletions = Deletion.objects.filter(user_id="").count() + of_users.count()
