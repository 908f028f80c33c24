"""Schedules install themselves, and compensation runs once a night whatever the clock does."""

from datetime import datetime, timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from tests.faults.interrupts import elsewhere
from thumbs import tasks
from thumbs.db.locks import sole
from thumbs.models import Compensation, DeadLetter, SliceLog
from thumbs.ops import jobs, schedules


@pytest.fixture
def installed_at():
    rows = MigrationRecorder(connection).migration_qs.filter(app="thumbs")
    rows.update(applied=datetime.fromisoformat("2020-01-01T00:00Z"))
    yield lambda time: rows.update(applied=time)
    rows.update(applied=timezone.now())


def finished():
    return Compensation.objects.filter(finished_at__isnull=False).count()


def test_migrate_installs_them_and_follows_the_time_zone(settings):
    call_command("migrate", verbosity=0)
    PeriodicTask.objects.filter(name="thumbs: missed compensation").update(enabled=False)
    settings.TIME_ZONE = "Asia/Shanghai"
    call_command("migrate", verbosity=0)

    missed, nightly, sync = PeriodicTask.objects.order_by("name")
    assert (sync.task, sync.interval.schedule.seconds) == (tasks.sync.name, 10)
    assert nightly.task == missed.task == tasks.compensate.name
    when = nightly.crontab
    assert (when.hour, when.minute, str(when.timezone)) == ("2", "0", "Asia/Shanghai")
    assert all(task.expire_seconds for task in (missed, nightly, sync))
    assert not missed.enabled


@pytest.mark.parametrize(
    ("start", "hours", "runs_at"),
    [
        pytest.param("2027-06-10T22:00Z", range(6), "00:00", id="an ordinary night"),
        pytest.param("2027-03-27T22:00Z", range(6), "01:00", id="02:00 is skipped"),
        pytest.param("2027-10-30T22:00Z", range(6), "00:00", id="02:00 comes twice"),
        pytest.param("2027-06-10T22:00Z", (0, 9, 10), "07:00", id="beat is down at 02:00"),
    ],
)
def test_it_runs_once_a_night(settings, monkeypatch, installed_at, start, hours, runs_at):
    settings.TIME_ZONE = "Europe/Berlin"
    start = datetime.fromisoformat(start)
    Compensation.objects.create(started_at=start, finished_at=start)
    for hour in hours:
        monkeypatch.setattr(timezone, "now", lambda hour=hour: start + timedelta(hours=hour))
        tasks.compensate()
        tasks.compensate()  # From a second beat.
    runs = Compensation.objects.filter(started_at__gt=start)
    assert [f"{run.started_at:%H:%M}" for run in runs] == [runs_at]


def test_a_fresh_install_waits_for_its_first_night(installed_at):
    installed_at(timezone.now() + timedelta(minutes=1))
    assert not schedules.compensation_is_due()
    installed_at(timezone.now() - timedelta(hours=26))
    assert schedules.compensation_is_due()


def test_a_run_that_died_is_tried_again(installed_at):
    Compensation.objects.create()
    tasks.compensate()
    assert finished() == 1


def test_only_one_runs_at_a_time(installed_at):
    with sole("compensation") as alone:
        assert alone
        elsewhere(tasks.compensate)
        with pytest.raises(jobs.AlreadyRunning):
            elsewhere(jobs.compensate)
    assert not Compensation.objects.exists()
    tasks.compensate()
    assert finished() == 1


def test_it_prunes_old_logs():
    for days in (6, 8):
        sealed_at = timezone.now() - timedelta(days=days)
        SliceLog.objects.create(shard=0, slice_id=days, sealed_at=sealed_at, size=1, seconds=1)
    Compensation.objects.create(started_at=timezone.now() - timedelta(days=400))
    Compensation.objects.create(started_at=timezone.now() - timedelta(hours=1))
    for days in (300, 400):
        DeadLetter.objects.create(record=days, created_at=timezone.now() - timedelta(days=days))
    jobs.compensate()
    assert DeadLetter.objects.get().record == "300"
    assert [log.slice_id for log in SliceLog.objects.all()] == ["6"]
    assert (Compensation.objects.count(), finished()) == (2, 1)


def test_a_night_with_the_clock_years_ahead_prunes_nothing_and_skips_no_night(
    monkeypatch, installed_at
):
    yesterday, ahead = (timezone.now() + timedelta(days=days) for days in (-2, 3650))
    Compensation.objects.create(started_at=yesterday, finished_at=yesterday)
    DeadLetter.objects.create(record="new")
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: ahead)
        tasks.compensate()
    assert schedules.compensation_is_due()
    tasks.compensate()
    assert (finished(), DeadLetter.objects.count()) == (3, 1)
