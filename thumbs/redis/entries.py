"""Putting what MySQL holds into Redis, and the conventions of the keys that hold it."""

from collections.abc import Iterable, Mapping
from itertools import chain
from random import randint

from thumbs.redis.client.connection import Script, send_many
from thumbs.redis.client.node import Command
from thumbs.redis.keys import Shard, shard_of
from thumbs.values.items import Item

ABSENT = "-"  # In place of a count: the item does not exist.
UNKNOWN = frozenset({None, "?"})  # In place of a count: MySQL must be asked.
ABSENT_TTL = 30
NOT_LIKED = -1  # In place of the time of a like.
# A user's set has a marker. Its sign says what the set holds; its size is the stamp of the
# user's first change in the latest slice that has any.
COMPLETE, PARTIAL, NO_USER = 1, -1, 0

_fill_user = Script("fill_user")
_fill_items = Script("fill_items")
_mark_created = Script("mark_created")
_mark_deleted = Script("mark_deleted")


def clean_ttl() -> int:
    """Give a clean key's life in seconds, spread so that keys do not expire together."""
    return randint(6 * 3600, 12 * 3600)


def fill_user(
    shard: Shard, mark: str, user: str, marker: int, likes: Mapping[Item, int]
) -> Command:
    ttl = ABSENT_TTL if marker == NO_USER else clean_ttl()
    members = chain.from_iterable(zip(likes.values(), likes, strict=True))
    return _fill_user((shard.meta, shard.likes + user), (mark, ttl, marker, *members))


def fill_items(
    shard: Shard, mark: str, seen: Mapping[Item, str | None], counts: Mapping[Item, int]
) -> Command:
    """Make the command that caches counts, and "absent" for the items that have none.

    `seen` has what each item's key held before MySQL was read.
    """
    values = (
        (counts[item], clean_ttl(), value or "")
        if item in counts
        else (ABSENT, ABSENT_TTL, value or "")
        for item, value in seen.items()
    )
    return _fill_items(
        (shard.meta, *(shard.count + item for item in seen)), (mark, *chain.from_iterable(values))
    )


def mark_created(items: Iterable[Item]) -> None:
    send_many([_mark_created((shard_of(item).count + item,), (ABSENT_TTL,)) for item in items])


def mark_deleted(shard: Shard, *, items: Iterable[Item], users: Iterable[str]) -> None:
    send_many(
        [_mark_deleted((shard.count + item,), ("item", ABSENT_TTL)) for item in items]
        + [_mark_deleted((shard.likes + user,), ("user", ABSENT_TTL)) for user in users]
    )
