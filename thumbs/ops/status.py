"""How the sync is doing, for the admin, `thumb_status`, the probes and the metrics."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from django.db import ProgrammingError, connection
from django.utils.translation import gettext as _

from thumbs import selectors
from thumbs.conf import conf
from thumbs.db.dialect import sql
from thumbs.db.outages import DATABASE_OUTAGES, OUTAGES
from thumbs.errors import ForeignRedis, Rebuilding, RedisInUse, Unavailable, WrongShardCount
from thumbs.events import delivery
from thumbs.models import Compensation, DeadLetter, Deletion, EventBatch, Rebuild, SyncCursor
from thumbs.ops import problems, stored_types
from thumbs.ops.problems import Problem
from thumbs.redis import server, slices
from thumbs.redis.keys import layout
from thumbs.sync import durability
from thumbs.values import clock
from thumbs.values.states import HotItem

MAX_LAG_SECONDS = 60
MAX_EVENT_SECONDS = 300


@dataclass
class Status:
    """A figure is None when the store that knows it is down, or when it has never happened."""

    problems: list[Problem] = field(default_factory=list)

    direct: bool = False  # If so, there is no Redis and no sync.
    redis_up: bool = False
    pending: int | None = None  # Changes that wait in Redis.
    lag_seconds: float | None = None  # How long a change, or a deletion, has waited for a sync.
    closed_shards: list[int] = field(default_factory=list)
    shard_slots: list[int] = field(default_factory=list)  # In a cluster, by shard.
    loss_window: str | None = None
    hot_items: list[HotItem] = field(default_factory=list)

    mysql_up: bool = False
    mysql_read_only: bool = False
    last_sync_at: datetime | None = None  # Of the shard that is furthest behind.
    last_compensation: Compensation | None = None  # The last that finished.
    # It may have lost the changes between its `lost_since` and its `created_at`.
    last_rebuild: Rebuild | None = None
    dead_letters: int | None = None
    pending_deletions: int | None = None
    waiting_events: int | None = None  # Batches in the outbox.
    outbox_age_seconds: float | None = None  # How long the oldest of them has waited.
    unregistered_types: list[str] = field(default_factory=list)  # That have stored likes.

    @property
    def foreign_redis(self) -> str | None:
        """Give the refusal, if the Redis is another database's. No process may then go on."""
        return next((each.text for each in self.problems if each.code == ForeignRedis.code), None)

    @property
    def is_behind(self) -> bool:
        return (self.lag_seconds or 0) > MAX_LAG_SECONDS


def pulse() -> Status:
    """Ask the stores, cheaply, how far behind the sync is and what is wrong."""
    found = Status(direct=conf().direct)
    cursors, deletion_lag = _ask_mysql(found)
    if found.direct:
        if any(each.slice_id for each in cursors):
            found.problems.append(problems.of_error(RedisInUse()))
        else:
            found.pending, found.lag_seconds = 0, 0.0
        _review_durability(found)
        return found
    _ask_redis(found, shards=cursors[0].shard_count if cursors else conf().shards)
    if found.lag_seconds is not None:
        found.lag_seconds = max(found.lag_seconds, deletion_lag)
    if not found.problems:
        with suppress(ProgrammingError, *DATABASE_OUTAGES):
            if problem := problems.of_sync(cursors, behind=found.is_behind):
                found.problems.append(problem)
    if found.redis_up:
        _review_durability(found)
    if found.closed_shards:
        found.problems.append(problems.of_error(Rebuilding()))
    return found


def _review_durability(found: Status) -> None:
    try:
        durability.review(with_mysql=found.mysql_up)
    except Unavailable as error:
        found.problems.append(problems.of_error(error))


def status() -> Status:
    """Give all that the stores that are up can tell."""
    found = pulse()
    if found.mysql_up:
        try:
            _add_records(found)
        except DATABASE_OUTAGES as error:
            found.mysql_up = False
            if (problem := problems.of_error(error)) not in found.problems:
                found.problems.append(problem)
    if found.direct and found.mysql_up:
        found.loss_window = durability.loss_window([])
    if found.redis_up:
        with suppress(*OUTAGES):
            found.loss_window = durability.loss_window(server.setups(), with_mysql=found.mysql_up)
            found.hot_items = selectors.hot_items()
    return found


def _ask_mysql(found: Status) -> tuple[list[SyncCursor], float]:
    """Give the cursors, and how long the oldest deletion has waited with no sync working on it."""
    try:
        found.mysql_read_only = sql.is_read_only()
        found.mysql_up = True
        cursors = list(SyncCursor.objects.all())
        deletion = Deletion.objects.order_by("pk").first()
    except (ProgrammingError, *DATABASE_OUTAGES) as error:
        found.problems.append(problem := problems.of_error(error))
        found.mysql_up = problem.code == "not_migrated"
        return [], 0
    if found.mysql_read_only:
        text = _("%s is read-only, so nothing can be stored. Its address must lead to the primary.")
        found.problems.append(Problem("mysql_read_only", text % sql.name))
        if not connection.in_atomic_block:
            connection.close()  # It may do so by now.
    if cursors and not found.direct and cursors[0].shard_count != conf().shards:
        wrong = WrongShardCount(stored=cursors[0].shard_count, configured=conf().shards)
        found.problems.append(problems.of_error(wrong))
    runs = {each.shard: each.last_run_at for each in cursors if each.last_run_at}
    found.last_sync_at = min(runs.values(), default=None)
    since = (deletion.created_at, runs.get(deletion.shard)) if deletion else ()
    return cursors, min((clock.age(moment) for moment in since if moment), default=0)


def _ask_redis(found: Status, *, shards: int) -> None:
    try:
        backlogs = slices.backlogs(layout(shards))
    except Unavailable as error:
        found.problems.append(problems.of_error(error))
        return
    found.redis_up = True
    found.pending = sum(backlog.records for backlog in backlogs)
    found.lag_seconds = clock.without_steps(max(backlog.lag_seconds for backlog in backlogs))
    found.shard_slots = [shard.slot for shard in layout(shards)]
    found.closed_shards = [number for number, each in enumerate(backlogs) if each.closed]


def _add_records(found: Status) -> None:
    found.last_compensation = Compensation.objects.completed().order_by("pk").last()
    found.last_rebuild = Rebuild.objects.order_by("pk").last()
    found.dead_letters = DeadLetter.objects.count()
    found.waiting_events = EventBatch.objects.count()
    found.outbox_age_seconds = max(delivery.ages().values(), default=0.0)
    found.unregistered_types = stored_types.unregistered()
    # A user's deletion has a row in every shard.
    of_users = Deletion.objects.exclude(user_id="").values("user_id").distinct()
    found.pending_deletions = Deletion.objects.filter(user_id="").count() + of_users.count()
