"""What the sync does through slices, done at once in direct mode."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from time import monotonic, time

from thumbs.conf import conf
from thumbs.db import shared_settings
from thumbs.errors import RedisInUse
from thumbs.events import outbox
from thumbs.models import Deletion
from thumbs.redis.keys import Shard, shards
from thumbs.redis.slices import IMPORT_SECONDS
from thumbs.sync import deletions
from thumbs.sync.apply import apply
from thumbs.sync.cursors import locked
from thumbs.sync.loop import CHUNK
from thumbs.values.batches import batched
from thumbs.values.records import Record

_IMPORT_UNTIL = "import_until"


def store(shard: Shard, records: Sequence[Record]) -> None:
    """Apply refresh or import records. Of two for one pair the first counts, as in a slice."""
    first = {record[:2]: record for record in reversed(records)}
    for chunk in batched(sorted(first.values()), CHUNK):
        with locked(shard):
            outbox.record(apply(shard, chunk, floor=0).changes)


def expect_import() -> None:
    """Have unlikes noted for a while even if they change nothing, as the file may have the like."""
    shared_settings.overrule(_IMPORT_UNTIL, str(int(time()) + IMPORT_SECONDS))


def import_is_expected() -> bool:
    return time() < int(shared_settings.get(_IMPORT_UNTIL) or 0)


def follow_deletion() -> None:
    """In direct mode, remove the likes in the caller's transaction. Else the sync does."""
    if conf().direct:
        with suppress(RedisInUse):
            finish_deletions()


def finish_deletions(*, budget: float = inf) -> None:
    (shard,), deadline, last_step = shards(), monotonic() + budget, None
    while True:
        step = deletions.begin_step(shard, queue=store)
        deletions.end_step(shard, step[0])
        # The same step twice means rows that the database refuses to delete.
        if step == last_step or monotonic() > deadline or not Deletion.objects.exists():
            return
        last_step = step
