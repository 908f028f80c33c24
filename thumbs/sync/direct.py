"""What the sync does through slices, done at once in direct mode."""

from collections.abc import Sequence
from functools import partial
from math import inf
from time import monotonic, time

from django.db import connection, transaction
from django.db.models import Q

from thumbs.conf import conf
from thumbs.db import latches, shared_settings
from thumbs.db.dialect import sql
from thumbs.db.locks import writing
from thumbs.errors import RedisInUse
from thumbs.events import outbox
from thumbs.models import Deletion
from thumbs.redis.keys import Shard, shards
from thumbs.redis.slices import IMPORT_SECONDS
from thumbs.sync import deletions
from thumbs.sync.apply import apply
from thumbs.sync.loop import CHUNK
from thumbs.values.batches import batched
from thumbs.values.records import Record

_IMPORT_UNTIL = "import_until"


def store(shard: Shard, records: Sequence[Record]) -> None:
    """Apply refresh or import records. Of two for one pair the first counts, as in a slice."""
    first = {record[:2]: record for record in reversed(records)}
    nested = connection.in_atomic_block  # The caller's transaction must not hold the rankings.
    for chunk in batched(sorted(first.values()), CHUNK):
        with sql.taking_turns(), writing():
            if not latches.hold({each.item for each in chunk}, {each.user for each in chunk}):
                raise RedisInUse
            outbox.record(apply(shard, chunk, floor=0, rank_later=nested).changes)


def expect_import() -> None:
    """Have unlikes noted for a while even if they change nothing, as the file may have the like."""
    with sql.taking_turns():
        shared_settings.overrule(_IMPORT_UNTIL, str(int(time()) + IMPORT_SECONDS))


def import_is_expected() -> bool:
    return time() < int(shared_settings.get(_IMPORT_UNTIL) or 0)


def follow_deletion(own: Q) -> None:
    """In direct mode, remove the likes in the caller's transaction. Else the sync does.

    Waiting for an item that another transaction holds could deadlock, so that follows the commit,
    as do the deletions that others left unfinished.
    """
    if conf().direct:
        try:
            finish_deletions(own, wait=False)
        except RedisInUse:
            deletions.reassign(own)
        else:
            if Deletion.objects.exists():
                transaction.on_commit(finish_deletions, robust=True)


def finish_deletions(only: Q = deletions.EVERY, *, budget: float = inf, wait: bool = True) -> None:
    (shard,), deadline, last_step = shards(), monotonic() + budget, None
    while True:
        with writing():
            step = deletions.begin_step(shard, partial(_remove, wait=wait), only)
            deletions.end_step(shard, step[0])
        # The same step twice means rows that are held, or that the database refuses to delete.
        if (
            step == last_step
            or monotonic() > deadline
            or not Deletion.objects.filter(only).exists()
        ):
            return
        last_step = step


def _remove(shard: Shard, records: Sequence[Record], *, wait: bool) -> None:
    """Lock the deleted items, which the step's end recounts, and remove the rows."""
    latches.lock_items({each.item for each in records if wait or not each.user})
    busy = set() if wait else latches.lock_items({each.item for each in records}, wait=False)
    rows = {each for each in records if each.user and each.item not in busy}
    for chunk in batched(sorted(rows), CHUNK):
        outbox.record(apply(shard, chunk, floor=0, rank_later=True).changes)
