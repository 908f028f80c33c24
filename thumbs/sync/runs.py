"""Whole runs of the sync loop, as the task, the commands and a request that finds no mark need."""

from collections.abc import Sequence
from math import inf
from threading import Lock
from time import monotonic, sleep

from django.utils import timezone

from thumbs.conf import conf
from thumbs.db.locks import sole
from thumbs.models import Deletion, Rebuild, SyncCursor
from thumbs.redis import slices
from thumbs.redis.keys import Shard
from thumbs.sync import deletions, direct, views
from thumbs.sync.loop import Loop, Progress
from thumbs.values.clock import age
from thumbs.values.items import Item
from thumbs.values.records import Record

STALLED_SECONDS = 10
BUSY = 20_000  # Changes that arrive during one run.

_opening = Lock()


def sync(shard: Shard, *, budget: float = inf, progress: Progress | None = None) -> None:
    """Store all changes made so far, and work off deletions for up to `budget` seconds."""
    if conf().direct:
        direct.finish_deletions(budget=budget)
        return
    started, deadline = timezone.now(), monotonic() + budget
    Loop(shard, progress=progress).drain()
    views.store(shard)
    SyncCursor.objects.filter(shard=shard.number).update(
        last_run_at=timezone.now(), stored_until=started
    )
    last_step = None
    while Deletion.objects.filter(shard=shard.number).exists():
        step = deletions.begin_step(shard)
        Loop(shard, progress=progress).drain()
        deletions.end_step(shard, step[0])
        # The same step twice means rows that MySQL refuses to delete. They are dead letters.
        if step == last_step or monotonic() > deadline:
            break
        last_step = step


def sync_unless_under_way(shard: Shard, *, budget: float, progress: Progress | None = None) -> bool:
    """Sync, unless another such run is getting on with it. Two would only repeat each other."""
    with sole(f"sync.{shard.number}") as alone:
        advanced = SyncCursor.objects.filter(shard=shard.number).values_list("advanced_at")
        if alone or all(not at or age(at) > STALLED_SECONDS for (at,) in advanced):
            sync(shard, budget=budget, progress=progress)
            return True
    return False


def interval(usual: float, of: Sequence[Shard] | None = None) -> float:
    """Give the seconds from the last run's start to the next's. Busy shards get half the usual."""
    backlogs = () if conf().direct else slices.backlogs(of)
    return usual / 2 if any(each.records >= BUSY for each in backlogs) else usual


def sync_in_turn(shard: Shard, *, budget: float, progress: Progress | None = None) -> None:
    """Sync after any run that is under way, or beside it once it has stored all up to now."""
    stored = SyncCursor.objects.filter(shard=shard.number, stored_until__gte=timezone.now())
    while not stored.exists():
        if sync_unless_under_way(shard, budget=budget, progress=progress):
            return
        sleep(0.1)
    sync(shard, budget=budget, progress=progress)


def store(shard: Shard, records: Sequence[Record]) -> None:
    """Pass refresh or import records through a slice, again if a rebuild may have lost them."""
    if conf().direct:
        direct.store(shard, records)
        return
    rebuilds = Rebuild.objects.filter(shard=shard.number)
    while True:
        before = rebuilds.count()
        Loop(shard, seal=False).drain()  # A heal that is counted already may not have closed yet.
        queued = slices.queue(shard, records)
        Loop(shard).drain()
        if queued and rebuilds.count() == before:
            return


def open_shard(shard: Shard) -> None:
    """Give a new or wiped shard its mark."""
    with _opening:
        if not slices.backlogs([shard])[0].mark:
            Loop(shard, seal=False).drain()


def rebuild(shard: Shard, *, progress: Progress | None = None) -> None:
    """Store what is waiting, then forget the cache, so that it loads again from MySQL."""
    while True:
        # A record that changes nothing still moves the mark past any fill from before the restore.
        queued = slices.queue(shard, [Record(Item.of("rebuild", "-"), "-")])
        Loop(shard, progress=progress).drain()  # Most of the backlog, while writes go on.
        mark = slices.backlogs([shard])[0].mark
        if queued and slices.close(shard, slices.fresh_id(), seen_mark=mark):
            break
    Rebuild.objects.create(shard=shard.number, cause=Rebuild.Cause.MANUAL)
    views.store(shard)
    Loop(shard, progress=progress).drain()
