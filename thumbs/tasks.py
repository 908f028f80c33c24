"""Celery tasks. A message carries nothing that matters, so any may be lost or sent twice.

Compensation and delivery each run one at a time, so a worker with three slots always has one for
the sync.
"""

import logging
from typing import Any

from celery import shared_task
from django.utils import timezone

from thumbs import events
from thumbs.db.locks import sole
from thumbs.db.outages import put_off
from thumbs.models import EventBatch
from thumbs.ops import alerts, jobs, schedules
from thumbs.ops.moderation import continue_removal  # noqa: F401 - A worker finds its tasks here.
from thumbs.redis.keys import shards
from thumbs.sync import runs

logger = logging.getLogger(__name__)

DELETION_SECONDS = 5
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
def sync_shard(number: int) -> None:
    for shard in shards()[number : number + 1]:  # A message can outlive a change of layout.
        with put_off(f"The sync of shard {number}"):
            runs.sync(shard, budget=DELETION_SECONDS)
            if EventBatch.objects.filter(due_at__lte=timezone.now()).exists():
                _send(deliver_events, expires=DELIVERY_EXPIRY)


@shared_task(ignore_result=True)
def deliver_events() -> None:
    with put_off("The delivery of events"), sole("delivery") as alone:
        if alone:
            events.deliver_due()


@shared_task(name=schedules.COMPENSATE_TASK, ignore_result=True)
def compensate() -> None:
    with put_off("Compensation"):
        if report := jobs.compensate_if_due():
            logger.info("Compensation: %d checked, %d repaired.", report.checked, report.drifted)


def _send(task: Any, *args: object, **options: object) -> bool:
    try:
        task.apply_async(args, **options)
    except Exception as error:  # Each broker's client has errors of its own.
        logger.warning("The broker did not take %s: %s", task.name, error)
        return False
    return True
