"""Reading counts and one user's states."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from thumbs.access.gate import Gate
from thumbs.cache import TRIES
from thumbs.cache.loading import Miss, load
from thumbs.db import stored
from thumbs.errors import RedisUnavailable
from thumbs.redis import state
from thumbs.redis.client.connection import send_many, transport
from thumbs.redis.client.node import Command
from thumbs.redis.entries import ABSENT, UNKNOWN
from thumbs.redis.keys import Shard, by_shard
from thumbs.sync.runs import open_shard
from thumbs.values.batches import batched
from thumbs.values.items import Item

_MAX_ITEMS = 1000  # In one script call.

Reading = tuple[bool, int, bool]  # Liked, count, live.


def read(items: Collection[Item], user: str | None, gate: Gate) -> dict[Item, Reading]:
    """Give a reading of each item that exists: from Redis, or from MySQL where Redis cannot."""
    known: dict[Item, Reading | None] = {}
    with suppress(RedisUnavailable):
        for part in batched(items, _MAX_ITEMS):
            _read_live(by_shard(part), user, gate, known)
    gate.pass_alone()
    readings = {item: reading for item, reading in known.items() if reading}
    if len(known) < len(items):
        counts = stored.counts([item for item in items if item not in known])
        rows = stored.rows([(item, user) for item in counts]) if user else {}
        readings |= {item: ((item, user) in rows, n, False) for item, n in counts.items()}
    return readings


def _read_live(
    parts: dict[Shard, list[Item]], user: str | None, gate: Gate, known: dict[Item, Reading | None]
) -> None:
    if len(parts) > 1 or transport().clustered:
        gate.pass_alone()
    fills: list[Command] = []
    for _ in range(TRIES):
        ticket_key = gate.ticket_key()
        calls = [state.read(shard, part, user, ticket_key) for shard, part in parts.items()]
        replies = send_many(fills + calls)[len(fills) :]
        again, misses = {}, []
        for (shard, part), reply in zip(parts.items(), replies, strict=True):
            if not gate.passed(reply):
                again[shard] = part
            elif reply[0] == "new":
                open_shard(shard)
                again[shard] = part
            elif reply[0] == "ok" and (miss := _take(shard, part, user, reply, known)):
                misses.append(miss)
                again[shard] = [item for item in part if item not in known]
        if not again:
            return
        parts, fills = again, load(misses) if misses else []


def _take(
    shard: Shard,
    items: list[Item],
    user: str | None,
    reply: list[Any],
    known: dict[Item, Reading | None],
) -> Miss | None:
    """Note what the reply tells, and give what it does not."""
    *scores, marker = reply[3] if user else [None] * len(items) + ["1"]
    complete = marker is not None and marker[0] != "-"
    cold_items, cold_pairs = [], []
    for item, count, score in zip(items, reply[2], scores, strict=True):
        if count == ABSENT:
            known[item] = None
        elif count not in UNKNOWN and (score or complete):
            known[item] = (score is not None and score[0] != "-", int(count), True)
        else:
            if count in UNKNOWN:
                cold_items.append(item)
            if user and not (score or complete):
                cold_pairs.append((item, user))
    if not cold_items and not cold_pairs:
        return None
    return Miss(shard, reply[1], cold_items, {user} if user and not marker else set(), cold_pairs)
