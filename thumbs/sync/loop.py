"""The sync loop of one shard: compare, seal, apply, release, and heal where the stores disagree."""

import logging
from collections import Counter
from collections.abc import Callable

from django.db import connection
from django.utils import timezone

from thumbs.conf import conf
from thumbs.db import details, latches, shared_settings, stored
from thumbs.db.locks import retrying_conflicts
from thumbs.events import outbox
from thumbs.models import Rebuild, SliceLog, SyncCursor
from thumbs.redis import slices
from thumbs.redis.client.connection import ownership
from thumbs.redis.entries import NOT_LIKED
from thumbs.redis.keys import Shard
from thumbs.redis.slices import StoredState, View
from thumbs.sync import boards, moves
from thumbs.sync.apply import apply
from thumbs.sync.cursors import locked
from thumbs.sync.lookups import LookAhead
from thumbs.values.items import Item
from thumbs.values.records import IMPORT, REFRESH, UNLIKE, Record
from thumbs.values.tallies import PLAIN
from thumbs.values.times import from_stamp

logger = logging.getLogger(__name__)

# A slice is read a window at a time, which bounds the worker's memory. Each window is sorted by
# item, so that a chunk touches few counts and few index pages. A stored position counts in
# that order, so WINDOW is part of the format.
WINDOW = 200_000
CHUNK = 5_000
HOTTEST = 10
LEFT_REDIS = "left_redis"  # A shared setting: the stamp of the last switch to direct mode.

Progress = Callable[[int], object]


class Loop:
    """Stores every change made before its first turn. Any number may run at once, and any may die.

    What it keeps between turns only saves reading: all progress is in the cursor and in Redis.
    """

    def __init__(self, shard: Shard, *, seal: bool = True, progress: Progress | None = None):
        self.shard = shard
        self._horizon = None if seal else 0
        self._progress = progress
        self._window: list[Record] = []
        self._window_of: tuple[str, int] | None = None  # The slice, and its first rank if applying.
        self._released_users: set[str] = set()
        self._ahead = LookAhead()
        self._on_its_own = not connection.in_atomic_block
        self._heat: dict[Item, int] = {}

    def drain(self) -> None:
        while retrying_conflicts(self.turn):
            pass

    def turn(self) -> bool:
        """Take one bounded step under the cursor's lock. False if there was none to take."""
        if conf().direct:
            return False
        with locked(self.shard) as cursor:
            view = slices.compare_and_seal(
                self.shard, cursor.slice_id, done=cursor.done, horizon=self._horizon
            )
            match view.phase:
                case "idle":
                    return False
                case "apply":
                    self._apply(cursor, view)
                case "release":
                    self._release(cursor, view)
                case "reopen":
                    slices.forget_and_reopen(self.shard, view.closed_by)
                case "mismatch":
                    self._disown(cursor, view)
        if view.phase == "mismatch":  # Only now that the fresh id is committed.
            slices.close(self.shard, cursor.slice_id, seen_mark=view.mark, floor=cursor.latest_seal)
        self._horizon = view.horizon
        return True

    def _disown(self, cursor: SyncCursor, view: View) -> None:
        """Give the cursor an id that no past state of Redis can agree with."""
        ownership().check(now=True)  # A wiped Redis may have been taken since.
        if cursor.latest_seal or cursor.last_run_at:
            cause = Rebuild.Cause.MISMATCH if view.mark else Rebuild.Cause.WIPED
            logger.warning("Rebuilding shard %d: %s.", self.shard.number, cause.label)
            Rebuild.objects.create(shard=cursor.shard, cause=cause, lost_since=cursor.stored_until)
        if not cursor.slice_id:  # What waited when Redis was left must not undo later writes.
            cursor.latest_seal = int(shared_settings.get(LEFT_REDIS) or 0)
        latches.set_mode(direct=False)
        boards.catch_up()
        cursor.slice_id, cursor.position, cursor.done = slices.fresh_id(), 0, True
        cursor.save()

    def _apply(self, cursor: SyncCursor, view: View) -> None:
        if cursor.slice_id != view.slice_id:
            cursor.slice_id, cursor.position, cursor.verbatim = view.slice_id, 0, True
            cursor.latest_seal = max(cursor.latest_seal, view.sealed_at)
        offset = cursor.position % WINDOW
        start = cursor.position - offset
        if self._window_of != (view.slice_id, start):
            if not self._load(view, start):
                return
            changed = Counter(each.item for each in self._window if each.kind != REFRESH)
            self._heat = dict(changed.most_common(HOTTEST))
        chunk = self._window[offset : offset + CHUNK]

        known = self._ahead.take(cursor.position)
        following = self._window[offset + CHUNK : offset + 2 * CHUNK]
        # Moves change other pairs' rows, and another connection cannot see into a caller's block.
        if following and self._on_its_own and not moves.split(chunk + following)[1]:
            self._ahead.begin(cursor.position + len(chunk), following)
        applied = apply(self.shard, chunk, floor=view.floor, known=known)
        self._ahead.checked.update(applied.people)
        outbox.record(applied.changes)

        cursor.position += len(chunk)
        cursor.changes_stored += len(chunk)
        cursor.verbatim &= applied.verbatim
        cursor.done = cursor.position >= view.size
        if cursor.done:
            now = timezone.now()
            cursor.stored_until = sealed_at = min(from_stamp(view.sealed_at - view.skew), now)
            SliceLog.objects.create(
                shard=cursor.shard,
                slice_id=view.slice_id,
                sealed_at=sealed_at,
                size=view.size,
                seconds=(now - sealed_at).total_seconds(),
                hottest=self._heat,
            )
        cursor.save()
        if self._progress:
            self._progress(len(chunk))

    def _release(self, cursor: SyncCursor, view: View) -> None:
        # Releasing a record twice is harmless, so any window of this slice will do.
        in_hand = self._window and self._window_of and self._window_of[0] == view.slice_id
        if not in_hand and not self._load(view, 0):
            return
        chunk, self._window = self._window[:CHUNK], self._window[CHUNK:]
        self._window_of = None  # If this turn fails, the next reads what is left afresh.
        states = self._as_recorded(chunk) if cursor.verbatim else _as_stored(chunk)
        counts = stored.tallies({record.item for record in chunk})
        rules = details.rules(counts)
        slices.release(self.shard, view.slice_id, states, counts, rules, most_likes=stored.HEAVY)
        self._window_of = (view.slice_id, -1)

    def _as_recorded(self, chunk: list[Record]) -> list[StoredState]:
        """Redis has a user's own likes already, so their first is enough to give a TTL back."""
        states: list[StoredState] = []
        for item, user, kind, time, _, reaction, _ in chunk:
            if kind == UNLIKE:
                states.append((item, user, NOT_LIKED, PLAIN))
            elif kind == IMPORT:  # Redis does not have it yet.
                states.append((item, user, time // 1000, reaction))
            elif user in self._released_users:
                states.append((item, user, None, PLAIN))
            else:
                self._released_users.add(user)
                states.append((item, user, time // 1000, reaction))
        return states

    def _load(self, view: View, start: int) -> bool:
        self._window, self._window_of, self._released_users = [], None, set()
        self._ahead = LookAhead()
        records = slices.read(self.shard, view.slice_id, start, min(start + WINDOW, view.size))
        if records is None:
            return False
        records.sort()
        self._window, self._window_of = records, (view.slice_id, start)
        return True


def _as_stored(chunk: list[Record]) -> list[StoredState]:
    pairs = [record[:2] for record in chunk]
    rows = stored.rows(pairs)
    return [
        (item, user, row.liked_ms, row.reaction)
        if (row := rows.get((item, user)))
        else (item, user, NOT_LIKED, PLAIN)
        for item, user in pairs
    ]
