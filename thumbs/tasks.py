"""Celery tasks. A message carries nothing that matters, so any may be lost or sent twice.

Compensation and delivery each take one slot at most, so a worker with three always has one for the
sync. Delivery holds its slot for seconds only: it goes on in threads.
"""

import logging
from time import time
from typing import Any

from celery import shared_task

from thumbs.db.locks import sole
from thumbs.db.outages import put_off
from thumbs.events import delivery
from thumbs.models import Compensation, EventBatch
from thumbs.ops import alerts, jobs, moderation, schedules
from thumbs.ops.periodic import DELETION_SECONDS
from thumbs.redis.keys import shards
from thumbs.sync import counts, runs

logger = logging.getLogger(__name__)

DELIVERY_SECONDS = 2
DELIVERY_EXPIRY = 60


@shared_task(name=schedules.SYNC_TASK, ignore_result=True)
def sync() -> None:
    """Sync every shard, each in a task of its own if there are several."""
    every = shards()
    for shard in every:
        # These do not expire, or a busy worker would drop the same last shards each time.
        if len(every) == 1 or not _send(sync_shard, shard.number):
            sync_shard.run(shard.number)
    alerts.check_all()


@shared_task(ignore_result=True)
def sync_shard(number: int, next_beat: float | None = None) -> None:
    """A beat that finds a run under way is left out, so that run sends another in its place.

    A busy shard also gets a run between two beats, which keeps its lag short.
    """
    started = time()
    next_beat = next_beat or started + schedules.SYNC_SECONDS * 0.9  # This task may have waited.
    for shard in shards()[number : number + 1]:  # A message can outlive a change of layout.
        with put_off(f"The sync of shard {number}"):
            counts.impose_time_zone()
            if not runs.sync_unless_under_way(shard, budget=DELETION_SECONDS):
                return
            interval = runs.interval(schedules.SYNC_SECONDS, [shard])
            if (now := time()) > next_beat:
                _send(sync_shard, number, now + (next_beat - now) % schedules.SYNC_SECONDS)
            elif interval < schedules.SYNC_SECONDS and (due := started + interval) < next_beat:
                _send(sync_shard, number, next_beat, countdown=max(due - now, 0))
            if EventBatch.objects.exists():
                _send(deliver_events, expires=DELIVERY_EXPIRY)
            if number == 0:
                if Compensation.objects.filter(waiting=True).exists():
                    _send(compensate, expires=schedules.CATCH_UP_SECONDS)
                jobs.catch_up(budget=DELETION_SECONDS)


@shared_task(ignore_result=True)
def deliver_events() -> None:
    with put_off("The delivery of events"), sole("delivery") as alone:
        if alone:
            delivery.deliver_in_background(wait=DELIVERY_SECONDS)


@shared_task(name="thumbs.continue_removal", ignore_result=True)
def continue_removal(user: str, _after: object) -> None:
    """Take over a removal that release 0.1.0 left in the broker."""
    moderation.request_removal(user)


@shared_task(name=schedules.COMPENSATE_TASK, ignore_result=True)
def compensate() -> None:
    with put_off("Compensation"):
        if report := jobs.compensate_if_due():
            logger.info("Compensation: %d checked, %d drifted.", report.checked, report.drifted)


def _send(task: Any, *args: object, **options: object) -> bool:
    try:
        task.apply_async(args, **options)
    except Exception as error:  # Each broker's client has errors of its own.
        logger.warning("The broker did not take %s: %s", task.name, error)
        return False
    return True
