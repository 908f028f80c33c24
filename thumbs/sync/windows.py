"""A part of a sealed slice that the sync holds in memory, and hands out a chunk at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import connection

from thumbs.db import stored
from thumbs.redis.entries import NOT_LIKED
from thumbs.redis.slices import StoredState
from thumbs.sync import moves
from thumbs.sync.lookups import Known, look_up
from thumbs.values.items import Item
from thumbs.values.records import LIKE, REFRESH, UNLIKE, Record
from thumbs.values.tallies import PLAIN


class Window:
    """A position counts from the start of the slice."""

    def __init__(self, slice_id: str, start: int, records: list[Record], chunk_size: int) -> None:
        self.name = slice_id, start
        self.checked: set[str] = set()  # Users who were found to be those who made their records.
        self._start, self._records, self._chunk_size = start, records, chunk_size
        self._has_moves = moves.any_in(records)
        self._coming: dict[int, Future[Known]] = {}
        self._released_users: set[str] = set()

    def hottest(self, size: int) -> dict[Item, int]:
        changed = Counter([each.item for each in self._records if each.kind != REFRESH])
        return dict(changed.most_common(size))

    def to_apply(self, position: int, *, look_ahead: bool) -> tuple[list[Record], Known | None]:
        """Give a chunk with any look-up that is ready, and begin the next on a second connection.

        That needs no lock: a slice has one record per pair, and only its turn or a move changes
        that pair's row. An item or a user that is deleted meanwhile loses its new rows too.
        """
        coming, self._coming, chunk = self._coming.get(position), {}, self._chunk(position)
        known = coming.result() if coming and not coming.exception() else None
        following = self._chunk(position + len(chunk))
        if following and look_ahead and not self._has_moves:
            thread = ThreadPoolExecutor(1, "look-ahead")
            self._coming[position + len(chunk)] = thread.submit(self._look_elsewhere, following)
            thread.shutdown(wait=False)
        return chunk, known

    def to_release(self, position: int, *, verbatim: bool) -> tuple[range, dict[int, StoredState]]:
        """Give a chunk's positions, and the stored state of those that the cache must be told."""
        chunk = self._chunk(position)
        states = self._as_recorded(chunk, position) if verbatim else _as_stored(chunk, position)
        return range(position, position + len(chunk)), dict(states)

    def _chunk(self, position: int) -> list[Record]:
        offset = position - self._start
        return self._records[offset : offset + self._chunk_size]

    def _look_elsewhere(self, records: Sequence[Record]) -> Known:
        try:
            return look_up(records, self.checked)
        finally:
            connection.close()

    def _as_recorded(self, chunk: list[Record], start: int) -> Iterator[tuple[int, StoredState]]:
        """Redis has a user's plain likes already, so their first is enough to give a TTL back."""
        users, last = self._released_users, None
        for position, (item, user, kind, time, _, reaction, _) in enumerate(chunk, start):
            if kind == UNLIKE:
                yield position, (item, user, NOT_LIKED, PLAIN)
            elif kind != LIKE or reaction or user not in users:
                users.add(user)
                yield position, (item, user, time // 1000, reaction)
            elif item != last:
                yield position, (item, "", NOT_LIKED, PLAIN)
            last = item


def _as_stored(chunk: list[Record], start: int) -> Iterator[tuple[int, StoredState]]:
    pairs = [record[:2] for record in chunk]
    rows = stored.rows(pairs)
    for position, pair in enumerate(pairs, start):
        row = rows.get(pair)
        yield position, (*pair, row.liked_ms, row.reaction) if row else (*pair, NOT_LIKED, PLAIN)
