"""The work of an operator, shared by the tasks, the commands and the admin."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from math import inf
from threading import Thread
from typing import Any

from django.db import connections, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from thumbs import reactions
from thumbs.conf import conf
from thumbs.db.locks import sole
from thumbs.db.outages import DATABASE_OUTAGES, OUTAGES, describe, put_off
from thumbs.errors import NoRedis, ThumbsError, Unavailable
from thumbs.events import outbox
from thumbs.items import changes
from thumbs.models import Compensation, DeadLetter, Rebuild, SliceLog
from thumbs.ops import alerts, moderation, schedules
from thumbs.redis.keys import shards
from thumbs.sync import counts, merges, runs, tops
from thumbs.sync.compensate import Compensator, Confirmed, Report
from thumbs.sync.cursors import check_shard_count
from thumbs.sync.loop import Progress

SLICES_KEPT = timedelta(days=7)
RUNS_KEPT = timedelta(days=365)
PRUNED_AT_ONCE = 5_000
_COMPENSATION = "compensation"


class AlreadyRunning(ThumbsError):
    code = "already_running"
    status = 409
    message = _("A compensation is already running.")


def sync_all(*, budget: float = inf, progress: Progress | None = None) -> int:
    """Store every change made so far, mail the alerts that are due, and give the changes' number.

    Deletions get up to `budget` seconds in each shard, and removals as much. A shard whose server
    is down holds up no other: its error is raised at the end.
    """
    sizes: list[int] = []

    def count(size: int) -> None:
        sizes.append(size)
        if progress:
            progress(size)

    outage = None
    for shard in shards():
        try:
            runs.sync_in_turn(shard, budget=budget, progress=count)
        except Unavailable as error:
            outage = outage or error
    try:
        catch_up(budget=budget, progress=count)
    except Unavailable as error:
        outage = outage or error
    alerts.check_all()
    if outage:
        raise outage
    return sum(sizes)


def catch_up(*, budget: float, progress: Progress | None = None) -> None:
    """Do what goes with each sync but belongs to no shard. Removals get up to `budget` seconds."""
    outbox.in_use()  # So that a process which lacks this one's destinations queues for them.
    counts.catch_up_mirrors()
    if reactions.changed_weights():
        request_compensation()
    merges.work_off(budget=budget)
    changes.catch_up()
    moderation.work_off(budget=budget, progress=progress)
    tops.prepare(budget=budget)


def compensate(
    *, dry_run: bool = False, progress: Progress | None = None, confirmed: Confirmed | None = None
) -> Report:
    """Find drift and repair it. A dry run only reports."""
    if dry_run:
        return Compensator(repair=False, progress=progress, confirmed=confirmed).run()
    with _compensating() as alone:
        if not alone:
            raise AlreadyRunning
        return _compensate(request_compensation(), progress, confirmed)


def request_compensation(*, dry_run: bool = False) -> Compensation:
    """Give the run that waits for the periodic work to begin it."""
    request = {"waiting": True, "dry_run": dry_run}
    return Compensation.objects.filter(**request).first() or Compensation.objects.create(**request)


def compensate_if_requested() -> None:
    if Compensation.objects.filter(waiting=True).exists():
        compensate_if_due()


def start_requested() -> None:
    """Direct mode has no worker to begin a run that waits, so a thread of this process does."""

    def work() -> None:
        try:
            with put_off("Compensation"):
                compensate_if_requested()
        finally:
            connections.close_all()

    if conf().direct:
        transaction.on_commit(Thread(target=work, name=_COMPENSATION, daemon=True).start)


def compensate_if_due() -> Report | None:
    """Do the runs that wait, and one if none was done since the last 02:00, unless one is on."""
    report = None
    with _compensating() as alone:
        if alone and schedules.compensation_is_due():
            request_compensation()
        while alone and (run := Compensation.objects.filter(waiting=True).order_by("pk").first()):
            report = _compensate(run)
    return report


def rebuild(*, progress: Progress | None = None) -> None:
    """Store what is waiting, and have Redis load everything from MySQL again."""
    if conf().direct:
        raise NoRedis
    check_shard_count()
    for shard in shards():
        runs.rebuild(shard, progress=progress)


@contextmanager
def _compensating() -> Iterator[bool]:
    with sole(_COMPENSATION) as alone:
        if alone:
            unfinished = Compensation.objects.filter(waiting=False, finished_at=None, error="")
            unfinished.update(error="It was interrupted.")
        yield alone


def _compensate(
    run: Compensation, progress: Progress | None = None, confirmed: Confirmed | None = None
) -> Report:
    def advance(checked: int) -> None:
        run.checked += checked
        run.save(update_fields=["checked"])
        if progress:
            progress(checked)

    previous = Compensation.objects.filter(pk__lt=run.pk).order_by("pk").last()
    run.waiting, run.started_at = False, timezone.now()
    run.save()
    try:
        report = Compensator(repair=not run.dry_run, progress=advance, confirmed=confirmed).run()
    except Exception as error:
        run.error = (describe(error) if isinstance(error, OUTAGES) else repr(error))[:500]
        with suppress(*DATABASE_OUTAGES):
            run.save(update_fields=["error"])
        raise
    run.repaired, run.examples, run.held = report.drifted, report.examples, report.held
    run.error, run.finished_at = "", timezone.now()
    run.save()
    if run.dry_run:
        return report
    alerts.check_all()
    # Two runs must agree that a record is old, or a clock that jumps ahead would empty the logs.
    now = min(run.started_at, (previous or run).started_at)
    _prune(SliceLog.objects.filter(sealed_at__lt=now - SLICES_KEPT))
    _prune(Compensation.objects.filter(started_at__lt=now - RUNS_KEPT))
    _prune(Rebuild.objects.filter(created_at__lt=now - RUNS_KEPT))
    _prune(DeadLetter.objects.filter(created_at__lt=now - RUNS_KEPT))
    return report


def _prune(rows: QuerySet[Any]) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:PRUNED_AT_ONCE]):
        rows.filter(pk__in=keys).delete()
