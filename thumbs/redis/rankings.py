"""Cached rankings. Each holds the shards' marks as its version, so any sync outdates it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import orjson

from thumbs.redis import keys
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.entries import ABSENT, ABSENT_TTL
from thumbs.values.items import Item
from thumbs.values.rankings import Place, Ranking

# No longer than a deleted item is marked absent, which is what keeps it out until the next sync.
TTL = ABSENT_TTL


class Cached(NamedTuple):
    version: str  # What a ranking built from now on is to be stored under.
    places: list[Place] | None  # None if the ranking is missing or outdated.


def read(ranking: Ranking) -> Cached:
    *marks, text = send_many(
        [("HGET", shard.meta, "mark") for shard in keys.shards()] + [("GET", _key(ranking))]
    )
    version = ",".join(mark or "" for mark in marks)
    built_at, rows = orjson.loads(text) if text else (None, [])
    if built_at != version:
        return Cached(version, None)
    places = {Item.of(ranking.item_type, row[0]): Place(*row) for row in rows}
    groups = keys.by_shard(places)
    replies = send_many([("MGET", *[s.count + i for i in items]) for s, items in groups.items()])
    live = dict(zip(chain(*groups.values()), chain(*replies), strict=True))
    return Cached(version, [place for item, place in places.items() if live[item] != ABSENT])


def fill(ranking: Ranking, version: str, places: Sequence[Place]) -> None:
    send(("SET", _key(ranking), orjson.dumps([version, places], default=list).decode(), "EX", TTL))


def _key(ranking: Ranking) -> str:
    return keys.ranking(ranking.item_type, f"{ranking.period}:{ranking.day}")
