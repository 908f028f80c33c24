"""The commands for views. An item's views are its cached stored count, and what two slices have."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from threading import Lock

from cachetools import TTLCache, cached

from thumbs.redis import server
from thumbs.redis.client.connection import ownership, send, send_many
from thumbs.redis.client.script import Command, Script
from thumbs.redis.entries import clean_ttl
from thumbs.redis.keys import Shard, by_shard, shards
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.viewers import REMEMBERED_SECONDS, Viewer

REPEATED, COUNTED, NO_ITEM, FULL, NO_TICKET, MISS = range(6)
UNSEEN = "?"  # In place of a mark.
PAGE = 500
# A shard has this many buckets of 32 viewers, and as many items each in its slices and its cache.
MOST, BYTES_EACH = 65_536, 1000
MEMORY_SHARE = 0.2  # Of maxmemory. The rest is for likes.

_count = Script("count_views")
_read = Script("read_views")
_fill = Script("fill_views")
_seal = Script("seal_views")
_release = Script("release_views")


@cached(TTLCache(maxsize=1024, ttl=10), lock=Lock())
def size(shard: Shard) -> int:
    memory = int(server.report(shard, "memory").get("maxmemory", 0))
    return (
        min(int(memory * MEMORY_SHARE / BYTES_EACH / len(shards())) + 1, MOST) if memory else MOST
    )


def count(
    shard: Shard,
    views: Iterable[tuple[Person, Sequence[str], Item, str, Viewer | None]],
    rate: tuple[int, int] | None,
) -> Command:
    """Each view is a person, their tickets, an item, an address's bucket and a viewer."""
    most, likes = size(shard), shard.count
    keys = [shard.meta, *shard.views]
    args: list[object] = [ownership().own(), most, REMEMBERED_SECONDS, *(rate or (0, 0))]
    for (user, fingerprint), tickets, item, address, viewer in views:
        keys += (likes + item, *tickets)
        args += (len(tickets), f"{user}:{fingerprint}", item, address if rate else "")
        args += (viewer.bucket % most, viewer.digest) if viewer else ("", "")
    return _count(keys, args)


def read(shard: Shard, items: Sequence[Item]) -> Command:
    return _read(shard.views[:4], items)


def fill(shard: Shard, mark: str, stored: Mapping[Item, tuple[int, int]]) -> Command:
    """Each item has its stored views and the cursor, all as of one moment."""
    keys, (_, cursor) = shard.views, next(iter(stored.values()))
    values = chain.from_iterable((item, views) for item, (views, _) in stored.items())
    head = (mark, cursor, size(shard), clean_ttl())
    return _fill((shard.meta, keys.state, keys.sealed, keys.stored), (*head, *values))


def in_use(shard: Shard) -> bool:
    return bool(send(("EXISTS", shard.views.state, shard.views.stored)))


def waiting(shard: Shard) -> bool:
    return bool(send(("EXISTS", shard.views.open, shard.views.sealed)))


def seal(shard: Shard, cursor: int) -> tuple[int, int] | None:
    """Give the id and the size of the sealed slice, if any view waits."""
    found = send(_seal((shard.meta, *shard.views[:4]), (ownership().own(), cursor)))
    return (found[0], found[1]) if found else None


def pages(shard: Shard) -> Iterator[dict[Item, int]]:
    """Read the sealed slice. An item may come twice."""
    cursor = None
    while cursor != "0":
        cursor, page = send(("HSCAN", shard.views.sealed, cursor or 0, "COUNT", PAGE))
        yield dict(zip(map(Item, page[::2]), map(int, page[1::2]), strict=True))


def release(shard: Shard, slice_id: int, cursor: int, stored: Mapping[Item, int | None]) -> bool:
    keys = shard.views
    values = chain.from_iterable((item, "" if n is None else n) for item, n in stored.items())
    return bool(send(_release((keys.state, keys.sealed, keys.stored), (slice_id, cursor, *values))))


def forget(items: Collection[Item]) -> None:
    send_many(
        [
            ("HDEL", key, *some)
            for shard, some in by_shard(items).items()
            for key in (shard.views.stored, shard.views.open, shard.views.sealed)
        ]
    )
