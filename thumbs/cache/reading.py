"""Reading counts and one user's states."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, starmap
from typing import Any, NamedTuple, Self

from thumbs import reactions
from thumbs.access.callers import DOUBTED, HINTED, REMEMBERED, Caller
from thumbs.cache.loading import Miss
from thumbs.cache.local import Due, Reading, local_counts
from thumbs.cache.operations import Operation
from thumbs.db import details, stored
from thumbs.db import views as stored_views
from thumbs.errors import ItemNotFound, RedisUnavailable
from thumbs.redis import state, views
from thumbs.redis.client.connection import send_each
from thumbs.redis.client.script import Command
from thumbs.redis.entries import ABSENT, UNKNOWN, is_known
from thumbs.redis.keys import Shard, by_shard
from thumbs.registry import ItemType
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.people import NOBODY, differ
from thumbs.values.rules import EDGE, listed_starts
from thumbs.values.states import State
from thumbs.values.tallies import NO_OTHERS, PLAIN, parts_of, reaction_with

MAX_ITEMS = 1000  # In one read.
VIEW_LOADS = 3


class Views(NamedTuple):
    """What Redis said of some items' views."""

    numbers: dict[Item, int | None]  # None if it must load them.
    marks: dict[Shard, str]

    @classmethod
    def of(cls, pages: Sequence[tuple[Shard, list[Item]]], replies: Sequence[Any]) -> Self:
        seen = cls({}, {})
        for (shard, page), reply in zip(pages, replies, strict=True):
            if isinstance(reply, list):
                seen.marks.setdefault(shard, reply[0])  # If it has moved since, a load is refused.
                seen.numbers.update(zip(page, reply[1], strict=True))
        return seen


class Read(Operation):
    """Gets the states of some items of one type: from Redis, or from MySQL where Redis cannot."""

    _due: Due | None = None
    _views_missed = 0

    def __init__(
        self, caller: Caller, item_type: ItemType, ids: Iterable[str], *, fresh: bool = False
    ) -> None:
        """A `fresh` read takes nothing from this process's memory, and makes no item hot."""
        self.caller, self.item_type, prefix = caller, item_type, Item.of(item_type.name, "")
        self.palette = reactions.palette(item_type)
        self.wants_views = item_type.views
        self.asked = [(each, Item(prefix + each)) for each in ids]
        self.unknown = list({item: None for _, item in self.asked})
        self.known: dict[Item, Reading | None] = {}  # None for an item that is absent.
        if not fresh and not (caller.claim.names_user if caller.claim else caller.person.id):
            hits, self._due = local_counts.look_up(self.unknown)
            self.known.update(hits)
            self.narrow()
            self.done &= not caller.claim

    @property
    def empty(self) -> bool:
        return not self.unknown

    def answer(self) -> list[State]:
        """Give the states in the order asked, without the items that are absent."""
        if self.error:
            raise self.error
        if self._due:
            local_counts.keep(self._due, self.known)
        name, palette, known, states = self.item_type.name, self.palette, self.known, []
        for each, item in self.asked:
            if found := known[item]:
                liked, count, live, others, own, viewed = found
                states.append(shown := State(name, each, liked, count, live))
                if palette:
                    palette.describe(shown, others, own)
                if viewed is not None:
                    shown.views = viewed
        return states

    def only(self) -> State:
        for found in self.answer():
            return found
        raise ItemNotFound

    def give_up(self, error: Exception) -> None:
        self.offline += tuple(self.unknown)
        self.unknown = []

    def disown(self) -> None:
        self.caller.person = NOBODY

    def narrow(self) -> None:
        """Ask Redis no more about what is settled, and end if that is all."""
        settled = self.known.keys() | self.offline
        self.unknown = [item for item in self.unknown if item not in settled]
        self.done |= not self.unknown and not self.offline

    def take(
        self, shard: Shard, mark: str, items: list[Item], counts: Any, scores: Any, seen: Views
    ) -> None:
        """Note what a script's reply tells, and what it does not."""
        caller = self.caller
        if counts is None:
            caller.proof = DOUBTED
            return
        if caller.proof is HINTED:
            caller.proof = REMEMBERED
        user, fingerprint = caller.person
        *scores, marker, holder = scores or [None] * len(items) + ["1", None]
        if (marker == "0" or differ(holder, fingerprint)) and self.dispute(shard):
            return
        complete = marker is not None and marker[0] != "-"
        # While the mark stays put, an item that Redis has no room for is as MySQL gave it.
        loaded = {m.shard: m.loaded for m in self.loads if m.mark == mark}.get(shard)
        known, cold_items, cold_pairs = self.known, [], []
        listed, numbers, wants_views = self.item_type.listed, seen.numbers, self.wants_views
        chosen = dict(zip(items, scores[len(items) :], strict=False))
        for item, cached, score in zip(items, counts, scores, strict=False):
            count: Any = loaded.get(item) if loaded and cached is None else cached
            count = self._without_rule(count) if count and (listed or count[-1] == EDGE) else count
            viewed = numbers.get(item)
            lacks_views = wants_views and viewed is None
            if count == ABSENT:
                known[item] = None
            elif count not in UNKNOWN and (score or complete) and not lacks_views:
                liked = score is not None and score[0] != "-"
                known[item] = (
                    (liked, int(count), True, NO_OTHERS, PLAIN, viewed)
                    if count.isdigit()
                    else _with_reactions(liked, count, chosen.get(item), viewed)
                )
            else:
                if count in UNKNOWN:
                    cold_items.append(item)
                if not (score or complete):
                    cold_pairs.append((item, user))
        self._miss_views(shard, items, seen)
        if cold_items or cold_pairs:
            cold_users = [] if marker else [user]
            self.misses += (Miss(shard, mark, cold_items, cold_users, cold_pairs, loaded={}),)

    def _without_rule(self, cached: str) -> str | None:
        """A read needs the rule only to tell whether the item is listed."""
        tally, _, rule = cached.partition(EDGE)
        if not self.item_type.listed or rule.startswith(listed_starts(self.item_type.policy)):
            return tally
        return ABSENT if is_known(cached, self.item_type.policy) else None

    def _miss_views(self, shard: Shard, items: list[Item], seen: Views) -> None:
        """If Redis will not take the views, as when it is full, the likes go on without them."""
        if not self.wants_views or len(self.known) >= len(self.asked):
            return
        if cold := [i for i in items if seen.numbers.get(i, 0) is None and i not in self.known]:
            self._views_missed += not self.cold_views  # Once for all shards.
            self.wants_views = self._views_missed <= VIEW_LOADS
            self.cold_views += tuple((seen.marks[shard], item) for item in cold)


def _with_reactions(liked: bool, tally: str, score: str | None, viewed: int | None) -> Reading:
    people, others = parts_of(tally)
    return liked, people, True, others, reaction_with(score, others) if score else PLAIN, viewed


def begin_read(user: Any, caller: Caller, item_type: ItemType, item_ids: Iterable[object]) -> Read:
    """Give the read that a user asks for. It costs no I/O, unless the type hides items."""
    ids = list(map(item_type.canonical, item_ids))
    if item_type.hides:
        caller.settle()
        hidden = item_type.hidden_from(user, ids)
        ids = [each for each in ids if each not in hidden]
    return Read(caller, item_type, ids)


def attempt(reads: Sequence[Read], fills: Sequence[Command]) -> None:
    """Send the reads in one script call per shard, after the commands that fill the cache."""
    groups: dict[Shard, list[tuple[Read, list[Item]]]] = defaultdict(list)
    for read in reads:
        for shard, items in by_shard(read.unknown).items():
            groups[shard].append((read, items))
    calls = [
        state.read(
            shard,
            [(r.caller.person, r.caller.tickets(), items, bool(r.palette)) for r, items in group],
        )
        for shard, group in groups.items()
    ]
    viewed = set(chain.from_iterable(read.unknown for read in reads if read.wants_views))
    pages = [
        (s, page) for s, items in by_shard(viewed).items() for page in batched(items, MAX_ITEMS)
    ]
    replies = send_each([*fills, *calls, *starmap(views.read, pages)])[len(fills) :]
    seen = Views.of(pages, replies[len(calls) :])
    for (shard, group), reply in zip(groups.items(), replies, strict=False):
        for n, (read, items) in enumerate(group, 1):
            if isinstance(reply, RedisUnavailable) or reply == ["closed"]:
                read.offline += tuple(items)
            elif isinstance(reply, Exception):
                read.fail(reply)
            elif reply[0] == "ok":
                read.take(shard, reply[1], items, reply[2 * n], reply[2 * n + 1], seen)
            else:
                read.hindrances += ((shard, reply),)
    for read in reads:
        if len(read.known) >= len(read.asked):
            read.done = True
        else:
            read.narrow()


def read_stored(reads: Sequence[Read], *, live: bool = False) -> None:
    """Take what Redis could not give from MySQL, which lacks the unsynced changes."""
    items = {item for read in reads for item in read.offline}
    counts = stored.tallies(items - details.unlisted(items))
    rows = stored.rows(
        [
            (item, user)
            for read in reads
            if (user := read.caller.person.id)
            for item in read.offline
            if item in counts
        ]
    )
    found = stored_views.counts({i for read in reads if read.wants_views for i in read.offline})
    for read in reads:
        for item in read.offline:
            viewed = found[item].views if item in found else None
            row, tally = rows.get((item, read.caller.person.id)), counts.get(item)
            own = row.reaction if row else PLAIN
            read.known[item] = tally and (bool(row), tally.people, live, tally.others, own, viewed)
        read.offline = ()
        read.narrow()
