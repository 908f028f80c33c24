"""The beat scheduler. It outlives every outage and clock step, and watches over the worker."""

import logging
import sys
from time import monotonic
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.utils import timezone
from django_celery_beat.schedulers import DatabaseScheduler

from thumbs import tasks
from thumbs.db.dialect import sql
from thumbs.db.outages import put_off
from thumbs.ops import alerts, jobs, schedules, status
from thumbsite.db import timeouts

logger = logging.getLogger(__name__)

PAUSE = 1
# Each has a queue of its own, and one run does the work of any number.
_ONE_IS_ENOUGH = frozenset({schedules.SYNC_TASK, schedules.COMPENSATE_TASK})


class Scheduler(DatabaseScheduler):
    _is_set_up = False
    _next_watch = 0.0
    _sync_is_overdue = True  # At the start, and after Redis was down.
    _complaint = ""
    _read_as_of: object = object()  # The schedule's last change, when it was last read.

    def setup_schedule(self) -> None:
        """Leave the reading to the first tick that finds MySQL."""
        timeouts.for_beat()
        if refusal := status.pulse().foreign_redis:
            sys.exit(refusal)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            now = status.pulse()
            if now.foreign_redis:
                return self._wait(now.foreign_redis)
            self._watch()
            # What falls due meanwhile is sent as soon as it is back.
            if not now.mysql_up or now.mysql_read_only:
                return self._wait(
                    f"{sql.name} is {'read-only' if now.mysql_up else 'unavailable'}."
                )
            self._set_up()
            pause = self._send_due(sync_now=now.redis_up and self._sync_is_overdue)
            self._sync_is_overdue = not now.redis_up
        except (DatabaseError, InterfaceError) as error:
            return self._wait(f"{sql.name} failed: {error}")
        self._complaint = ""
        return pause

    def schedule_changed(self) -> bool:
        """Any other date is a change, since after a clock step a later one may be dated earlier."""
        return bool(self.Changes.last_change() != self._read_as_of)

    def all_as_schedule(self) -> dict[str, Any]:
        last_change = self.Changes.last_change()
        entries: dict[str, Any] = super().all_as_schedule()
        self._read_as_of = last_change
        return entries

    def _send_due(self, *, sync_now: bool) -> float:
        """Ask every entry, as Celery's queue of them is ordered by a clock that may be set back."""
        entries, pause = self.schedule, PAUSE
        for name, entry in list(entries.items()):
            due, wait = self.is_due(entry)
            dated_ahead = entry.last_run_at > timezone.now()
            if due or dated_ahead or (sync_now and entry.task == schedules.SYNC_TASK):
                entries[name] = self.reserve(entry)
                self.apply_entry(entry)
            pause = min(pause, wait)
        return pause

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            self._send(entry)
        except Exception as error:  # Each broker's client has errors of its own.
            logger.warning("The broker did not take %s: %s", entry.task, error)
            if entry.task == schedules.SYNC_TASK:
                self._sync_here()

    def _sync_here(self) -> None:
        """A broker that shares a full Redis takes nothing until a sync has made room."""
        try:
            with put_off("The sync"):
                jobs.sync_all(budget=tasks.DELETION_SECONDS)
        except Exception:  # As in a worker, a failed run must not end the process.
            logger.exception("The sync failed.")

    def _send(self, entry: Any) -> None:
        with self.app.connection_for_write() as broker:  # A new one cannot have gone stale.
            broker.ensure_connection(max_retries=0)
            if entry.task in _ONE_IS_ENOUGH:
                queue = self.app.amqp.router.route(dict(entry.options), entry.task)["queue"](broker)
                # This fails on a full Redis, from which no worker could take a waiting message.
                queue.declare()
                if queue.queue_declare().message_count:
                    return
                entry.options.pop("expires", None)  # The one that waits is still wanted.
            self.apply_async(entry, producer=self.Producer(broker), advance=False)

    def _set_up(self) -> None:
        if not self._is_set_up:
            schedules.install()  # TIME_ZONE may have changed since the last `migrate`.
            super().setup_schedule()
            self._is_set_up = True

    def _watch(self) -> None:
        if monotonic() >= self._next_watch:
            self._next_watch = monotonic() + schedules.SYNC_SECONDS
            alerts.check_lag()

    def _wait(self, complaint: str) -> float:
        if complaint != self._complaint:
            logger.warning("Beat is waiting. %s", complaint)
            self._complaint = complaint
        return PAUSE
