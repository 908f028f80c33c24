"""A part of a sealed slice that the sync holds in memory, and hands out a chunk at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock

from django.db import connection

from thumbs.db import stored
from thumbs.redis.entries import NO_ROW
from thumbs.redis.keys import Shard
from thumbs.redis.slices import FORGET, StoredState
from thumbs.sync import moves
from thumbs.sync.lookups import look_up
from thumbs.sync.plans import Plan, plan_for
from thumbs.values.items import Item, Pair
from thumbs.values.records import IMPORT, LIKE, REFRESH, UNLIKE, Record
from thumbs.values.tallies import PLAIN


class Window:
    """A position counts from the start of the slice."""

    def __init__(
        self, shard: Shard, positions: range, records: Iterator[Record], chunk_size: int
    ) -> None:
        self.checked: set[str] = set()  # Users who were found to be those who made their records.
        self._shard, self._positions, self._chunk_size = shard, positions, chunk_size
        self._records: list[Record] = []
        self._undecoded, self._decoding = records, Lock()
        self._coming: dict[int, Future[Plan | None]] = {}
        self._released_users: set[str] = set()
        self._forgotten_users: set[str] = set()
        self._released_until = positions.start

    def hottest(self, size: int) -> dict[Item, int]:
        """Give the items with the most changes so far."""
        changed = Counter([each.item for each in self._records if each.kind != REFRESH])
        return dict(changed.most_common(size))

    def to_apply(self, position: int, *, plan_ahead: bool) -> tuple[list[Record], Plan | None]:
        """Give a chunk with any plan that is ready, and begin the next's on a second connection.

        That needs no lock: a slice has one record per pair, and only its turn or a move changes
        that pair's row. An item or a user that is deleted meanwhile loses its new rows too.
        """
        coming, self._coming = self._coming.get(position), {}
        plan = coming.result() if coming and not coming.exception() else None
        chunk = self._chunk(position)
        following = position + len(chunk)
        if plan_ahead and following in self._positions and (plan or not moves.any_in(chunk)):
            thread = ThreadPoolExecutor(1, "planning")
            self._coming[following] = thread.submit(self._plan_elsewhere, following)
            thread.shutdown(wait=False)
        return chunk, plan

    def to_release(self, position: int, *, verbatim: bool) -> tuple[range, dict[int, StoredState]]:
        """Give a chunk's positions, and the stored state of those that the cache must be told."""
        if position != self._released_until:  # Redis did not take the last chunk, or forgot it.
            self._released_users.clear()
            self._forgotten_users.clear()
        chunk = self._chunk(position)
        self._released_until = position + len(chunk)
        rows = None if verbatim else stored.rows([r[:2] for r in chunk if r.kind != IMPORT])
        return range(position, position + len(chunk)), dict(self._states(chunk, position, rows))

    def _chunk(self, position: int) -> list[Record]:
        start = position - self._positions.start
        stop = min(start + self._chunk_size, len(self._positions))
        with self._decoding:
            self._records += [next(self._undecoded) for _ in range(len(self._records), stop)]
        return self._records[start:stop]

    def _plan_elsewhere(self, position: int) -> Plan | None:
        if moves.any_in(chunk := self._chunk(position)):
            return None
        try:
            return plan_for(self._shard, chunk, look_up(chunk, self.checked))
        finally:
            connection.close()

    def _states(
        self, chunk: list[Record], start: int, rows: Mapping[Pair, stored.Row] | None
    ) -> Iterator[tuple[int, StoredState]]:
        """With no `rows`, each is as its record says.

        Redis has a user's plain likes already, so their first is enough to give a TTL back. It
        has none of their imported ones, so the first of those has it forget the user.
        """
        released, forgotten, last = self._released_users, self._forgotten_users, None
        for position, (item, user, kind, time, _, reaction, _) in enumerate(chunk, start):
            if kind == IMPORT and user not in forgotten:
                forgotten.add(user)
                yield position, (item, user, FORGET, PLAIN)
            elif kind != IMPORT and rows is not None:
                _, liked_ms, held = rows.get((item, user)) or (None, NO_ROW, PLAIN)
                yield position, (item, user, liked_ms, held)
            elif kind == UNLIKE:
                yield position, (item, user, NO_ROW, PLAIN)
            elif kind == LIKE and (reaction or user not in released):
                released.add(user)
                yield position, (item, user, time // 1000, reaction)
            elif item != last:
                yield position, (item, "", NO_ROW, PLAIN)
            last = item
