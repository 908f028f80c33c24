"""How large the backlog may grow.

It must stop short of Redis's maxmemory, or a broker in that Redis could not carry the message
that drains it. The shards of one server share its memory equally.
A change weighs 1, and so do ten members of the sets that changes keep in memory.
"""

from contextlib import suppress
from threading import Lock
from typing import NamedTuple

from cachetools import TTLCache, cached
from django.core.signals import setting_changed
from django.dispatch import receiver

from thumbs.conf import conf
from thumbs.errors import Unavailable
from thumbs.redis import server, slices
from thumbs.redis.client.connection import transport
from thumbs.redis.keys import Shard, shards

BYTES_PER_CHANGE, RESERVE = 2000, 1_000_000
BULK_SHARE = 0.75  # Of the room, for batches and imports. The rest is kept for single likes.


class Room(NamedTuple):
    records: int
    weight: int | None  # None if Redis has no maxmemory, or does not tell.


def room(shard: Shard, *, bulk: bool = False) -> Room:
    records, weight = conf().max_backlog, _capacity(shard)
    if bulk:
        return Room(max(int(records * BULK_SHARE), 1), weight and int(weight * BULK_SHARE))
    return Room(records, weight)


@cached(TTLCache(maxsize=1024, ttl=0.5), lock=Lock())
def _capacity(shard: Shard) -> int | None:
    with suppress(Unavailable):  # The write will say so.
        memory = server.report(shard, "memory")
        if most := int(memory.get("maxmemory", 0)):
            at = transport().server_of
            share = BYTES_PER_CHANGE * sum(at(each.slot) is at(shard.slot) for each in shards())
            spare = int(most * 0.98) - RESERVE
            if memory.get("maxmemory_policy") != "noeviction":  # Clean keys are room too.
                return (spare - int(memory.get("used_memory_startup", 0))) // share
            (backlog,) = slices.backlogs([shard])
            unused = (spare - int(memory["used_memory"])) // share
            return backlog.records + backlog.pinned // 10 + unused
    return None


@receiver(setting_changed)
def measure_again(**_: object) -> None:
    _capacity.cache_clear()
