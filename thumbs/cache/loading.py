"""Loading what a script found missing."""

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import NamedTuple

from thumbs.db import stored
from thumbs.ops.metrics import ITEM_MISSES, PAIR_MISSES, USER_MISSES
from thumbs.redis import entries
from thumbs.redis.client.connection import send_many
from thumbs.redis.client.node import Command
from thumbs.redis.keys import Shard, by_shard
from thumbs.values.items import Item, Pair

_item_locks = [Lock() for _ in range(64)]


class Miss(NamedTuple):
    """What a shard lacks, and the mark that it had then."""

    shard: Shard
    mark: str
    items: list[Item]
    users: set[str]
    pairs: Sequence[Pair]  # Those of the request that may need a lookup of their own.


def load(misses: Sequence[Miss]) -> list[Command]:
    """Read MySQL. Give the commands that fill Redis, to be sent ahead of the next try."""
    if cold_items := [miss for miss in misses if miss.items]:
        _fill_items(cold_items)

    cold_users = {user for miss in misses for user in miss.users}
    likes = stored.likes_of(cold_users)
    lookups = [
        [pair for pair in miss.pairs if pair[1] in likes.heavy or pair[1] not in miss.users]
        for miss in misses
    ]
    rows = stored.rows([pair for pairs in lookups for pair in pairs])
    USER_MISSES.inc(len(cold_users))
    PAIR_MISSES.inc(sum(map(len, lookups)))

    sharded = {user: by_shard(items) for user, items in likes.complete.items()}
    fills = []
    for (shard, mark, _, users, _), pairs in zip(misses, lookups, strict=True):
        for user in users - likes.heavy:
            if user in likes.complete:
                own = {item: likes.complete[user][item] for item in sharded[user].get(shard, ())}
                fills.append(entries.fill_user(shard, mark, user, entries.COMPLETE, own))
            else:
                fills.append(entries.fill_user(shard, mark, user, entries.NO_USER, {}))
        for user, states in _by_user(pairs, rows).items():
            fills.append(entries.fill_user(shard, mark, user, entries.PARTIAL, states))
    return fills


def _by_user(pairs: Iterable[Pair], rows: dict[Pair, stored.Row]) -> dict[str, dict[Item, int]]:
    states: dict[str, dict[Item, int]] = {}
    for item, user in pairs:
        row = rows.get((item, user))
        states.setdefault(user, {})[item] = row.liked_ms if row else entries.NOT_LIKED
    return states


def _fill_items(misses: Sequence[Miss]) -> None:
    """Load counts. Of many threads that miss one item, the first asks MySQL and the rest wait."""
    with _item_locks[hash(misses[0].items[0]) % len(_item_locks)]:
        replies = send_many([("MGET", *[m.shard.count + i for i in m.items]) for m in misses])
        cold = [
            {i: value for i, value in zip(m.items, reply, strict=True) if value in entries.UNKNOWN}
            for m, reply in zip(misses, replies, strict=True)
        ]
        counts = stored.counts({item for items in cold for item in items})
        ITEM_MISSES.inc(sum(map(len, cold)))
        send_many(
            [
                entries.fill_items(miss.shard, miss.mark, items, counts)
                for miss, items in zip(misses, cold, strict=True)
                if items
            ]
        )
