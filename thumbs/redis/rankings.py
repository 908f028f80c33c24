"""Cached rankings. Each holds the shards' marks as its version, so any sync outdates it."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from thumbs.redis import keys
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.script import Script
from thumbs.redis.entries import ABSENT, ABSENT_TTL
from thumbs.values.items import Item

# No longer than a deleted item is marked absent, which is what keeps it out until the next sync.
TTL = ABSENT_TTL

_fill = Script("fill_ranking")


class Cached(NamedTuple):
    version: str  # What a ranking built from now on is to be stored under.
    counts: dict[Item, int] | None  # By item; None if the ranking is missing or outdated.


def read(key: str) -> Cached:
    *marks, flat = send_many(
        [("HGET", shard.meta, "mark") for shard in keys.shards()]
        + [("ZRANGE", key, 0, -1, "WITHSCORES")]
    )
    version = "*" + ",".join(mark or "" for mark in marks)  # No item starts with a star.
    counts = dict(zip(map(Item, flat[::2]), map(int, flat[1::2]), strict=True))
    if counts.pop(Item(version), None) is None:
        return Cached(version, None)
    groups = keys.by_shard(counts)
    replies = send_many([("MGET", *[s.count + i for i in items]) for s, items in groups.items()])
    live = zip(chain(*groups.values()), chain(*replies), strict=True)
    return Cached(version, {item: counts[item] for item, count in live if count != ABSENT})


def fill(key: str, version: str, counts: Mapping[Item, int]) -> None:
    members = chain.from_iterable(zip(counts.values(), counts, strict=True))
    send(_fill((key,), (TTL, 0, version, *members)))
