"""The periodic work in one process, for a project without Celery."""

import logging
from collections.abc import Callable
from threading import Event, Thread
from time import monotonic

from django.db import connections

from thumbs.db.outages import put_off
from thumbs.events import delivery
from thumbs.ops import alerts, jobs, schedules
from thumbs.redis.keys import shards
from thumbs.sync import counts, runs

logger = logging.getLogger(__name__)

DELETION_SECONDS = 5
GRACE_SECONDS = 2  # Any job may be cut short.


def run(stop: Event, *, seconds: float = schedules.SYNC_SECONDS) -> None:
    """Work until `stop` is set, and then sync once more.

    Each job has a thread, so a long compensation delays no sync, and a hung sync no alert.
    """
    others = (
        (
            "The delivery of events",
            lambda: delivery.deliver_in_background(wait=GRACE_SECONDS),
            seconds,
        ),
        ("Compensation", jobs.compensate_if_due, schedules.CATCH_UP_SECONDS),
        ("A requested compensation", jobs.compensate_if_requested, seconds),
        ("The check for alerts", alerts.check_all, seconds),
    )
    threads = [Thread(target=_repeat, args=(*job, stop), daemon=True) for job in others]
    for thread in threads:
        thread.start()
    _repeat("The sync", _sync, seconds, stop)
    _attempt("The sync", _sync)
    for thread in threads:
        thread.join(GRACE_SECONDS)


def _sync() -> bool:
    counts.impose_time_zone()
    jobs.sync_all(budget=DELETION_SECONDS)
    return any(map(runs.is_busy, shards()))


def _repeat(name: str, job: Callable[[], object], seconds: float, stop: Event) -> None:
    """A job that gives True is busy, and runs again in half the time."""
    while not stop.is_set():
        started, busy = monotonic(), _attempt(name, job) is True
        stop.wait(started + (seconds / 2 if busy else seconds) - monotonic())


def _attempt(name: str, job: Callable[[], object]) -> object:
    try:
        with put_off(name):
            return job()
    except Exception:  # The next run may fare better.
        logger.exception("%s failed.", name)
    finally:
        connections.close_all()
    return None
