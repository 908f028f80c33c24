"""A shard's slices: sealing, reading, releasing, and closing the shard around them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, pairwise, repeat
from operator import itemgetter
from secrets import token_hex
from time import time_ns
from typing import Literal, NamedTuple

from thumbs.redis.client.connection import ownership, send, send_many
from thumbs.redis.client.script import Command, Script
from thumbs.redis.entries import ABSENT_TTL, clean_ttl, entry
from thumbs.redis.keys import Shard, shards
from thumbs.values.items import Item
from thumbs.values.records import Record, decode
from thumbs.values.rules import Rule
from thumbs.values.tallies import Tally, reaction_score

# Sizes at which a script holds Redis for a millisecond or two, since likes wait behind it.
QUEUE_SIZE = SCAN_SIZE = READ_SIZE = 1000
RELEASE_SIZE = 250
IMPORT_SECONDS = 24 * 3600  # Long enough for an import that broke off to be run again.

_seal = Script("seal")
_read_slice = Script("read_slice")
_release = Script("release")
_close = Script("close")
_forget = Script("forget")
_queue = Script("queue")
_tick = Script("tick")
_expect_import = Script("expect_import")
_audit = Script("audit")

# A record to release: item; user, or none to release the item alone; the stored time in ms,
# NO_ROW or FORGET; and the stored reaction.
StoredState = tuple[Item, str, int, str]
FORGET = 0  # Have the user's likes loaded anew.


class View(NamedTuple):
    """What a shard looks like from the cursor, and so what the sync does next."""

    phase: Literal["mismatch", "apply", "release", "reopen", "idle"]
    mark: str
    horizon: int
    closed_by: str
    floor: int
    slice_id: str
    sealed_at: int
    size: int
    skew: int
    released: int  # How many of its records, counted as the cursor's position is.


class Backlog(NamedTuple):
    records: int
    lag_seconds: float
    mark: str
    closed: bool
    pinned: int  # The members of the users' sets that the records keep from expiring.


def fresh_id() -> str:
    return f"{time_ns() // 1000}-{token_hex(6)}"


def compare_and_seal(shard: Shard, cursor_id: str, *, done: bool, horizon: int | None) -> View:
    args = (
        ownership().own(),
        cursor_id,
        int(done),
        token_hex(6),
        "" if horizon is None else horizon,
    )
    keys = (*shard.slices, shard.open_reactions, shard.sealed_reactions)
    return View(*send(_seal(keys, args)))


def read(shard: Shard, slice_id: str, start: int, stop: int) -> Iterator[Record] | None:
    """Give the records with ranks from start up to stop, by item. None if the slice has gone."""
    keys, steps = (shard.meta, shard.sealed, shard.sealed_reactions), None
    flat: list[str] = []
    reactions: list[str | None] = []
    for first in range(start, stop, READ_SIZE):
        page = send(_read_slice(keys, (slice_id, first, min(first + READ_SIZE, stop) - 1)))
        if page is None:
            return None
        members_and_scores, steps, chosen = page
        flat += members_and_scores
        reactions += chosen or repeat(None, len(members_and_scores) // 2)
    return decode(flat, steps, reactions)


def release(
    shard: Shard,
    slice_id: str,
    places: range,
    states: Mapping[int, StoredState],
    counts: Mapping[Item, Tally],
    rules: Mapping[Item, Rule],
    *,
    most_likes: int,
) -> None:
    """Release the records in some places of a slice. `states` has those that need it, in order."""

    def command(part: Iterable[StoredState], start: int, stop: int) -> Command:
        keys = [*shard.slices, shard.sealed_reactions]
        args: list[object] = [slice_id, start, stop, clean_ttl(), ABSENT_TTL, most_likes]
        for item, group in groupby(part, itemgetter(0)):
            pairs = [state for state in group if state[1]]
            keys += (shard.count + item, shard.recent + item)
            args += (item, entry(item, counts, rules), len(pairs))
            for _, user, liked_ms, reaction in pairs:
                keys.append(shard.likes + user)
                args += (user, f"{liked_ms} {reaction_score(reaction)}" if reaction else liked_ms)
        return _release(keys, args)

    # One call per round trip, so that likes get their turn in between.
    bounds = [places.start, *list(states)[RELEASE_SIZE::RELEASE_SIZE], places.stop]
    following = iter(states.values())
    for start, stop in pairwise(bounds):
        if not send(command(islice(following, RELEASE_SIZE), start, stop)):
            break


def close(shard: Shard, closing_id: str, *, seen_mark: str, floor: int | None = None) -> bool:
    args = (seen_mark, closing_id) if floor is None else (seen_mark, closing_id, floor)
    return bool(send(_close((shard.meta,), (ownership().own(), *args))))


def scan(shard: Shard, prefix: str, cursor: str) -> tuple[str, list[str]]:
    command = ("SCAN", cursor, "MATCH", f"{prefix}*", "COUNT", SCAN_SIZE)
    following, found = send(command, near=shard.meta)
    return following, found


def forget_and_reopen(shard: Shard, closing_id: str) -> None:
    keys = (shard.meta, shard.open, shard.sealed)
    found: list[str] = []
    cursor, last, token = "0", "", token_hex(6)
    while send(_forget((*keys, *found), (closing_id, last, token))) and token:
        cursor, found = scan(shard, shard.cached, cursor)
        last, token = token, "" if cursor == "0" else token_hex(6)


def queue(shard: Shard, records: Sequence[Record]) -> bool:
    """Add refresh or import records to the open slice. False if the shard refused any."""
    for start in range(0, len(records), QUEUE_SIZE):
        part = records[start : start + QUEUE_SIZE]
        members = chain.from_iterable([(record.score, record.member) for record in part])
        reactions = " ".join(f"{n}={r.reaction}" for n, r in enumerate(part, 1) if r.reaction)
        keys = (shard.meta, shard.open, shard.open_reactions)
        if not send(_queue(keys, (reactions, *members))):
            return False
    return True


def expect_import() -> None:
    send_many([_expect_import((shard.meta,), (IMPORT_SECONDS,)) for shard in shards()])


def backlogs(of: Iterable[Shard] | None = None) -> list[Backlog]:
    ticks = [_tick((each.meta, each.open, each.sealed)) for each in of or shards()]
    replies = send_many(ticks, probe=True)
    return [
        Backlog(size, age / 1e6, mark, bool(closed), pinned)
        for size, age, mark, closed, pinned in replies
    ]


def implied_counts(
    shard: Shard, cursor_id: str, items: Sequence[Item]
) -> list[Tally | None] | None:
    """Give the stored tally that each item's live one implies, or None if now is no time to."""
    keys = (shard.meta, shard.net, *(shard.count + item for item in items))
    if (reply := send(_audit(keys, (cursor_id, *items)))) is None:
        return None
    return [Tally.parse(text) if text else None for text in reply]
