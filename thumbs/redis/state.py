"""The commands that write and read live state. Their replies are described in the scripts."""

from collections.abc import Sequence
from typing import NamedTuple

from thumbs.conf import conf
from thumbs.redis.client.connection import Script
from thumbs.redis.client.node import Command
from thumbs.redis.keys import Shard
from thumbs.values.items import Item

MAX_PAIRS = 125  # In one call, which then holds Redis for about 2 ms.
REPEATED, CHANGED, NO_ITEM, NO_USER = range(4)

_write = Script("write")
_read = Script("read")

Write = tuple[Item, str, bool]  # Item, user id, liked.


class Limit(NamedTuple):
    scope: str
    subject: str
    key: str
    requests: int
    window_ms: int


def write(
    shard: Shard | None,
    writes: Sequence[Write] = (),
    ticket_key: str | None = None,
    limits: Sequence[Limit] = (),
) -> Command:
    """Make the command that passes the gate and then, given a shard, makes the writes."""
    keys = [ticket_key] if ticket_key else []
    args: list[object] = [len(keys), len(limits)]
    for limit in limits:
        keys.append(limit.key)
        args += (limit.requests, limit.window_ms)
    if shard:
        keys += shard.slices
        args += (conf().max_backlog, "".join(["1" if each[2] else "0" for each in writes]))
        likes, count, recent = shard.likes, shard.count, shard.recent
        for item, user, _ in writes:
            keys += (likes + user, count + item, recent + item)
            args += (item, user)
    return _write(keys, args)


def read(
    shard: Shard, items: Sequence[str], user: str | None, ticket_key: str | None = None
) -> Command:
    keys = [ticket_key] if ticket_key else []
    args: list[object] = [len(keys)]
    count = shard.count
    keys += [shard.meta, *[count + item for item in items]]
    if user:
        keys.append(shard.likes + user)
        args += items
    return _read(keys, args)
