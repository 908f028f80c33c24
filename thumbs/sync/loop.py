"""The sync loop of one shard: compare, seal, apply, release, and heal where the stores disagree."""

import logging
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
from thumbs.redis.keys import Shard
from thumbs.redis.slices import View
from thumbs.sync import boards
from thumbs.sync.apply import apply
from thumbs.sync.cursors import locked
from thumbs.sync.windows import Window
from thumbs.values.times import from_stamp

logger = logging.getLogger(__name__)

# A slice is read a window at a time, which bounds the worker's memory. Each window is sorted by
# item, so that a chunk touches few counts and few index pages. A stored position counts in
# that order, so WINDOW is part of the format.
WINDOW = 200_000
CHUNK = 10_000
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
        self._windows: dict[tuple[str, int], Window] = {}  # By slice and start.
        self._on_its_own = not connection.in_atomic_block  # Or no other connection sees its rows.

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
        if not (window := self._window_at(view, cursor.position)):
            return
        plan_ahead = self._on_its_own and not view.floor
        chunk, plan = window.to_apply(cursor.position, plan_ahead=plan_ahead)
        applied = apply(self.shard, chunk, floor=view.floor, plan=plan)
        window.checked.update(applied.people)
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
                hottest=window.hottest(HOTTEST),
            )
        cursor.save()
        if self._progress:
            self._progress(len(chunk))

    def _release(self, cursor: SyncCursor, view: View) -> None:
        if not (window := self._window_at(view, view.released)):
            return
        places, states = window.to_release(view.released, verbatim=cursor.verbatim)
        counts = stored.tallies({item for item, *_ in states.values()})
        rules = details.rules(counts)
        slices.release(
            self.shard, view.slice_id, places, states, counts, rules, most_likes=stored.HEAVY
        )

    def _window_at(self, view: View, position: int) -> Window | None:
        """Give None if the slice has gone. Its first window is kept for the release."""
        start = position - position % WINDOW
        if (name := (view.slice_id, start)) not in self._windows:
            self._windows = {
                k: kept for k, kept in self._windows.items() if k == (view.slice_id, 0)
            }
            stop = min(start + WINDOW, view.size)
            records = slices.read(self.shard, view.slice_id, start, stop)
            if records is None:
                return None
            self._windows[name] = Window(self.shard, range(start, stop), records, CHUNK)
        return self._windows[name]
