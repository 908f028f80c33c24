"""The periodic work in one process, for a project without Celery."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from django.db import connections

from thumbs.db.outages import put_off
from thumbs.events import delivery
from thumbs.ops import alerts, jobs, schedules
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
    _repeat("The sync", _sync, seconds, stop, pace=runs.interval)
    with _attempt("The sync"):
        _sync()
    for thread in threads:
        thread.join(GRACE_SECONDS)


def _sync() -> None:
    counts.impose_time_zone()
    jobs.sync_all(budget=DELETION_SECONDS)


def _repeat(
    name: str,
    job: Callable[[], object],
    seconds: float,
    stop: Event,
    pace: Callable[[float], float] = float,
) -> None:
    """After a run that ends well, `pace` may change the `seconds` until the next."""
    while not stop.is_set():
        started, interval = monotonic(), seconds
        with _attempt(name):
            job()
            interval = pace(seconds)
        stop.wait(started + interval - monotonic())


@contextmanager
def _attempt(name: str) -> Iterator[None]:
    try:
        with put_off(name):
            yield
    except Exception:  # The next run may fare better.
        logger.exception("%s failed.", name)
    finally:
        connections.close_all()
