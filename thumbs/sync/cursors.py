"""The row lock under which a shard is synced."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from thumbs.conf import conf
from thumbs.db import latches
from thumbs.db.locks import writing
from thumbs.errors import RedisInUse, WrongShardCount
from thumbs.models import SyncCursor
from thumbs.redis.keys import Shard
from thumbs.values.items import Item


def check_shard_count() -> None:
    """Raise WrongShardCount unless the data is laid out as this process expects, or is new."""
    stored = SyncCursor.objects.values_list("shard_count", flat=True).first()
    if stored not in {None, conf().shards}:
        raise WrongShardCount(stored=stored or 0, configured=conf().shards)


@contextmanager
def locked(shard: Shard, items: Collection[Item] | None = None) -> Iterator[SyncCursor]:
    """Hold the shard's cursor for one transaction. In direct mode, hold the items, or else all."""
    if conf().direct:
        with writing():
            if not latches.hold(items):
                raise RedisInUse
            yield SyncCursor(shard=0, shard_count=1)
        return
    count = conf().shards
    cursor = SyncCursor.objects.select_for_update().filter(shard=shard.number, shard_count=count)
    while True:
        with writing():
            for row in cursor.all():
                yield row
                return
        check_shard_count()
        SyncCursor.objects.bulk_create(
            [SyncCursor(shard=number, shard_count=count) for number in range(count)],
            ignore_conflicts=True,
        )
