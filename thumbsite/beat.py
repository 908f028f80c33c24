"""The beat scheduler. It outlives every outage, and watches over the worker."""

import logging
from time import monotonic
from typing import Any

from django.db import DatabaseError, InterfaceError, connection
from django_celery_beat.schedulers import DatabaseScheduler

from thumbs import tasks
from thumbs.db.outages import put_off
from thumbs.ops import alerts, jobs, schedules, status

logger = logging.getLogger(__name__)

PAUSE = 1
DATABASE_TIMEOUT = 15  # A MySQL that hangs must not hold back the mail that says so.
# Each has a queue of its own, and one run does the work of any number.
_ONE_IS_ENOUGH = frozenset({schedules.SYNC_TASK, schedules.COMPENSATE_TASK})


class Scheduler(DatabaseScheduler):
    producer = None  # Each message gets a new connection, which cannot have gone stale.

    _is_set_up = False
    _next_watch = 0.0
    _sync_is_overdue = True  # At the start, and after Redis was down.
    _complaint = ""

    def setup_schedule(self) -> None:
        """Leave the reading to the first tick that finds MySQL."""
        connection.close()
        connection.settings_dict["OPTIONS"]["read_timeout"] = DATABASE_TIMEOUT

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            self._watch()
            now = status.pulse()
            if not now.mysql_up:  # What falls due meanwhile is sent as soon as it is back.
                return self._wait("MySQL is unavailable.")
            self._set_up()
            if now.redis_up and self._sync_is_overdue:
                self._sync_now()
            self._sync_is_overdue = not now.redis_up
            pause: float = super().tick(*args, **kwargs)
        except (DatabaseError, InterfaceError) as error:
            self._heap = None  # It may be half built.
            return self._wait(f"MySQL failed: {error}")
        self._complaint = ""
        return min(pause, PAUSE)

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
        with self.app.connection_for_write() as broker:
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
            self._initial_read = True
            super().setup_schedule()
            self._is_set_up = True

    def _sync_now(self) -> None:
        for entry in self.schedule.values():
            if entry.task == schedules.SYNC_TASK:
                self.apply_entry(entry)

    def _watch(self) -> None:
        if monotonic() >= self._next_watch:
            self._next_watch = monotonic() + schedules.SYNC_SECONDS
            alerts.check_lag()

    def _wait(self, complaint: str) -> float:
        if complaint != self._complaint:
            logger.warning("Beat is waiting. %s", complaint)
            self._complaint = complaint
        return PAUSE
