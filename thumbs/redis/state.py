"""The commands that write and read live state. Their replies are described in the scripts."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from thumbs.redis.client.connection import ownership
from thumbs.redis.client.script import Command, Script
from thumbs.redis.keys import Shard, entrance
from thumbs.redis.room import room
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.tallies import reaction_member

MAX_WRITES = 125  # In one call, which then holds Redis for about 2 ms.
REPEATED, CHANGED, NO_ITEM, NO_USER, NO_TICKET, MISS, CLOSED, OWN_ITEM = range(8)
OWN_KEY = "="  # In place of the user as an owner: their key, which a claim has yet to show.
COLD_ITEM, COLD_USER, COLD_PAIR = 1, 2, 4

_write = Script("write")
_read = Script("read")


class Limit(NamedTuple):
    scope: str
    subject: str
    key: str
    requests: int
    window_ms: int


Tickets = Sequence[str]  # The keys that must stand for the person.
Guard = tuple[str, ...]  # Nothing, or the type's policy and the user as an owner.
Entry = tuple[Person, Tickets, Sequence[Limit]]


def write(
    shard: Shard,
    writes: Iterable[tuple[Person, Tickets, Sequence[Limit], Item, bool, str, Guard]],
    *,
    mode: Literal["each", "whole"],
) -> Command:
    likes, count, recent = shard.likes, shard.count, shard.recent
    counts, shapes = [], bytearray()
    all_tickets: list[str] = []
    keys: list[str] = []
    args: list[object] = []
    for (user, fingerprint), tickets, limits, item, liked, reaction, guard in writes:
        counts.append(count + item)
        all_tickets += tickets
        shapes.append(len(tickets) + 4 * len(limits) + (48 if reaction else 16 * liked))
        args += (user, fingerprint, item)
        if reaction:
            args.append(reaction)
        if guard:
            shapes[-1] += 64
            args += guard
        for _, _, key, requests, window_ms in limits:
            keys.append(key)
            args += (requests, window_ms)
        keys += (likes + user, recent + item)
    records, weight = room(shard, bulk=mode == "whole")
    head = (ownership().own(), mode, records, "" if weight is None else weight, len(all_tickets))
    return _write(
        (*shard.slices, shard.open_reactions, *counts, *all_tickets, *keys),
        (*head, bytes(shapes), *args),
    )


def admit(requests: Iterable[Entry]) -> Command:
    """Make the command that checks tickets and counts limits as `write` does, and no more."""
    shapes = bytearray()
    all_tickets: list[str] = []
    keys: list[str] = []
    args: list[object] = []
    for person, tickets, limits in requests:
        all_tickets += tickets
        shapes.append(len(tickets) + 4 * len(limits))
        args += (*person, "")
        for _, _, key, most, window_ms in limits:
            keys.append(key)
            args += (most, window_ms)
    head = (ownership().own(), "admit", "", "", len(all_tickets), bytes(shapes))
    shard = entrance()
    return _write((*shard.slices, shard.open_reactions, *all_tickets, *keys), (*head, *args))


def read(shard: Shard, reads: Iterable[tuple[Person, Tickets, Sequence[Item], bool]]) -> Command:
    """A read's flag asks for the user's reactions too."""
    likes, count = shard.likes, shard.count
    keys = [shard.meta]
    args: list[object] = [ownership().own()]
    for (user, fingerprint), tickets, items, with_reactions in reads:
        keys += tickets
        keys += [count + item for item in items]
        args += (len(tickets), len(items), len(items) * (1 + with_reactions), user, fingerprint)
        if user:
            keys.append(likes + user)
            args += items
            if with_reactions:
                args += map(reaction_member, items)
            args += ("*", "@")
    return _read(keys, args)
