"""Paging through likes, newest first: MySQL's rows with Redis's unsynced changes laid over them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

from thumbs import reactions
from thumbs.cache import TRIES
from thumbs.errors import RedisUnavailable
from thumbs.lists.keyset import InvalidCursor, Page, to_cursor
from thumbs.redis import overlay
from thumbs.redis.keys import Shard
from thumbs.registry import ItemType
from thumbs.values.tallies import PLAIN, reaction_member, reaction_with

T = TypeVar("T")

END_OF_TIME = 253_402_300_799_999  # The last millisecond of the year 9999.
STRETCHES = 10  # A page ends short sooner than read past more likes that it may not show.


class Like(NamedTuple):
    """A place in a list, which runs from the greatest to the least."""

    ms: int
    key: Any  # The user or the item. As text, it is the member of the overlay.


class Stretch(NamedTuple):
    standing: dict[Like, str]  # With the stored name of each one's reaction.
    end: Like | None  # Where to go on from, if there may be more.


class MergedList(ABC, Generic[T]):
    sets: overlay.Sets
    types: Collection[ItemType]

    @abstractmethod
    def key(self, member: str) -> Any:
        """Give a member of the overlay as a value that sorts as the rows do."""

    @abstractmethod
    def place(self, cursor: str) -> Like:
        """Read a cursor, or raise InvalidCursor."""

    @abstractmethod
    def rows(self, after: Like | None, size: int) -> dict[Like, str]:
        """Give stored likes and their reactions, among them the first `size` after the place."""

    @abstractmethod
    def by_shard(self, members: list[str]) -> Mapping[Shard, Sequence[str]]:
        """Group members by the shard whose set would hold them."""

    @abstractmethod
    def own(self, pending: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """Leave out the overlay's likes that were made by an earlier holder of a user's key."""

    @abstractmethod
    def show(self, likes: dict[Like, str]) -> dict[Like, T]:
        """Give the results, in order, leaving out the likes that must not be shown."""

    def pending(
        self, sets: overlay.Sets, after: Like | None, size: int
    ) -> tuple[dict[Shard, str], list[tuple[int, str]]]:
        """Give the shards' marks, and unsynced likes as `rows` gives stored ones."""
        return overlay.likes(sets, until=after.ms if after else END_OF_TIME, size=size)

    def page(self, cursor: str | None, limit: int) -> Page[T]:
        if limit < 1:
            raise ValueError("A page's limit must be at least 1.")
        after = self.place(cursor) if cursor else None
        if after and after.ms > END_OF_TIME:
            raise InvalidCursor
        found: dict[Like, T] = {}
        size = limit + 1  # One more than the page, to know whether another follows.
        for _ in range(STRETCHES + limit // overlay.MAX_SIZE):
            standing, after = self._stretch(after, min(size, overlay.MAX_SIZE))
            found |= self.show(standing)
            if len(found) > limit:
                after = list(found)[limit - 1]
            if after is None or len(found) > limit:
                break
            size = min(size * 4, overlay.MAX_SIZE)
        return Page(list(found.values())[:limit], to_cursor(*after) if after else None)

    def _reaction_names(self) -> set[str]:
        """Ask the database, as another process may have names that this one lacks."""
        reacting = [each.name for each in self.types if each.reactions]
        shared = reactions.shared_palettes() if reacting else {}
        return {name for each in reacting for name in shared[each].weights}

    def _stretch(self, after: Like | None, size: int) -> Stretch:
        with suppress(RedisUnavailable):
            for _ in range(TRIES):
                with suppress(overlay.MarkMoved):
                    return self._merge(self.sets, after, size)
        return self._merge({}, after, size)

    def _merge(self, sets: overlay.Sets, after: Like | None, size: int) -> Stretch:
        """Look at the next `size` likes of either store, and keep those that still stand.

        While the mark stays put, every change that the rows lack is in the overlay. So a like
        cannot slip from one store to the other unseen, nor an unlike vanish before its row does.
        """
        marks, pending = self.pending(sets, after, size)
        pending = pending and self.own(pending)
        both = {Like(ms, self.key(member)): PLAIN for ms, member in pending} | self.rows(
            after, size
        )
        likes = sorted((each for each in both if not after or each < after), reverse=True)[:size]
        members = self.by_shard([str(each.key) for each in likes])
        names = self._reaction_names() if marks and likes else ()
        if names:
            members = {shard: [*m, *map(reaction_member, m)] for shard, m in members.items()}
        scores, standing = overlay.scores(sets, marks, members), {}
        for each in likes:
            if (member := str(each.key)) not in scores:
                standing[each] = both[each]
            elif scores[member] == each.ms:
                standing[each] = reaction_with(scores.get(reaction_member(member)), names)
        return Stretch(standing, likes[-1] if len(likes) == size else None)
