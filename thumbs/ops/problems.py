"""Naming what is wrong."""

from dataclasses import dataclass

from django.apps import apps
from django.db import transaction
from django.utils.translation import gettext as _

from thumbs.db.outages import code_of, describe
from thumbs.models import SyncCursor
from thumbs.ops import schedules
from thumbs.values import clock

STEP_SECONDS = 20  # A sync that works stores something more often than this.


@dataclass(frozen=True)
class Problem:
    code: str  # Fit for anyone to see.
    text: str  # For operators: it may name hosts and databases.

    @property
    def is_of_a_store(self) -> bool:
        return not self.code.startswith("sync_")


def of_error(error: BaseException) -> Problem:
    return Problem(code_of(error), describe(error))


def of_sync(cursors: list[SyncCursor], *, behind: bool) -> Problem | None:
    """Say what keeps changes from being stored, given that both stores work."""
    if _is_disabled():
        text = _("The sync is disabled. Enable it in the admin, under Periodic tasks.")
        return Problem("sync_disabled", text)
    if not behind:
        return None
    idle = [each for each in cursors if not _advanced_lately(each)]
    if _any_is_locked(idle):
        text = _(
            "A sync holds its lock in the database and stores nothing. "
            "End the transaction that it waits for, or restart its worker."
        )
        return Problem("sync_hung", text)
    if len(idle) < len(cursors):
        return Problem("sync_slow", _("The sync is running, but has not caught up."))
    if not any(each.last_run_at for each in cursors):
        return Problem(
            "sync_never_ran",
            _("The sync has never run. Start the worker and beat, or `sync_thumbs --loop`."),
        )
    text = _(
        "The sync has stopped. Check that the worker and beat run, or `sync_thumbs --loop`, "
        "and read their logs."
    )
    return Problem("sync_stopped", text)


def _is_disabled() -> bool:
    if not apps.is_installed("django_celery_beat"):
        return False
    tasks = apps.get_model("django_celery_beat", "PeriodicTask").objects
    return set(tasks.filter(task=schedules.SYNC_TASK).values_list("enabled", flat=True)) == {False}


def _advanced_lately(cursor: SyncCursor) -> bool:
    if not cursor.advanced_at or not cursor.changes_stored:  # Opening a shard saves it too.
        return False
    return clock.age(cursor.advanced_at) < STEP_SECONDS


def _any_is_locked(cursors: list[SyncCursor]) -> bool:
    rows = SyncCursor.objects.filter(shard__in=[each.shard for each in cursors])
    with transaction.atomic():
        return len(rows.select_for_update(skip_locked=True)) < len(cursors)
