"""Liking and unliking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from time import sleep
from typing import Any

from thumbs.access.gate import Gate
from thumbs.cache import TRIES
from thumbs.cache.loading import Miss, load
from thumbs.conf import conf
from thumbs.errors import BacklogFull, Rebuilding, Unavailable
from thumbs.ops import durability
from thumbs.redis import state
from thumbs.redis.client.connection import send_many, transport
from thumbs.redis.client.node import Command
from thumbs.redis.keys import Shard, shard_of, shards
from thumbs.redis.state import MAX_PAIRS, Write
from thumbs.sync.runs import open_shard

# Opening a new shard closes it for a few milliseconds, which a request can sit out.
_BRIEF_CLOSURE_MS = 500


def write(writes: Sequence[Write], gate: Gate) -> list[int]:
    """Make the writes in order. Give the outcome and the count of each, one after the other."""
    durability.require()
    every = shards()
    if len(every) == 1:
        results = []
        for start in range(0, len(writes), MAX_PAIRS):
            results += _write({every[0]: writes[start : start + MAX_PAIRS]}, gate)[every[0]]
        return results

    places: dict[Shard, list[int]] = defaultdict(list)
    for place, (item, _, _) in enumerate(writes):
        places[shard_of(item)].append(place)
    results = [0] * (2 * len(writes))
    while places:
        parts = {shard: [writes[p] for p in own[:MAX_PAIRS]] for shard, own in places.items()}
        for shard, reply in _write(parts, gate).items():
            for n, place in enumerate(places[shard][:MAX_PAIRS]):
                results[2 * place : 2 * place + 2] = reply[2 * n : 2 * n + 2]
        places = {shard: own[MAX_PAIRS:] for shard, own in places.items() if own[MAX_PAIRS:]}
    return results


def _write(parts: Mapping[Shard, Sequence[Write]], gate: Gate) -> dict[Shard, list[int]]:
    """Run one script call in each of some shards, until all have gone through."""
    if len(parts) > 1 or transport().clustered:
        gate.pass_alone()
    done: dict[Shard, list[int]] = {}
    fills: list[Command] = []
    for attempt in range(TRIES):
        ticket_key = gate.ticket_key()
        calls = [state.write(shard, part, ticket_key, gate.limits) for shard, part in parts.items()]
        replies = send_many(fills + calls, replicas=conf().min_replicas)[len(fills) :]
        again, misses = {}, []
        for (shard, part), reply in zip(parts.items(), replies, strict=True):
            passed = gate.passed(reply)
            if reply[0] == "ok":
                done[shard] = reply[1:]
                continue
            again[shard] = part
            if reply[0] == "miss":
                misses.append(_miss(shard, part, reply))
            elif passed:
                _await_opening(shard, reply, attempt)
        if not again:
            return done
        parts, fills = again, load(misses) if misses else []
    raise Unavailable


def _await_opening(shard: Shard, refusal: list[Any], attempt: int) -> None:
    if refusal[0] == "full":
        raise BacklogFull
    if refusal[0] == "new":
        open_shard(shard)
    elif refusal[1] < _BRIEF_CLOSURE_MS:
        sleep(0.002 * 2**attempt)
    else:
        raise Rebuilding


def _miss(shard: Shard, part: Sequence[Write], reply: list[Any]) -> Miss:
    _, mark, items, users, pairs = reply
    return Miss(
        shard,
        mark,
        items=list({part[n][0] for n in items}),
        users={part[n][1] for n in users},
        pairs=[part[n][:2] for n in (*users, *pairs)],
    )
