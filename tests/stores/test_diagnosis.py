"""In each fault, `/readyz`, the lag, `thumb_status`, the admin and the mail name the cause."""

from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from tests.databases import set_read_only
from tests.downtime import age_backlog, mysql_down, redis_down
from tests.likes import sync
from thumbs.conf import conf
from thumbs.db.dialect import sql
from thumbs.errors import Unavailable
from thumbs.models import Deletion, SyncCursor
from thumbs.ops import alerts, schedules
from thumbs.ops.status import pulse
from thumbs.redis import slices
from thumbs.services import like
from thumbsite.dev.waiting import wait_for


@pytest.fixture(autouse=True)
def admins(settings, monkeypatch):
    settings.ADMINS = [("", "ops@example.com")]
    monkeypatch.setattr(alerts, "_mailed_at", {})


@pytest.fixture
def told(api, admin_client, mailoutbox):
    """Assert that all tell of one cause, and give the lag."""

    def check(code, words):
        ready = api().get("http://localhost/readyz")
        assert (ready.status_code, ready.json()["status"]) == (200, "degraded")
        assert ready.json()["problems"] == [code]
        printed = StringIO()
        with suppress(CommandError):
            call_command("thumb_status", alert=True, stdout=printed)
        assert words in printed.getvalue()
        assert words in admin_client.get(reverse("admin:thumbs_sync_changelist")).text
        (mail,) = mailoutbox
        assert words in mail.body
        return ready.json()["lag_seconds"]

    return check


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


@pytest.fixture
def stalled(redis, alice, blog):
    sync()
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    SyncCursor.objects.update(last_run_at=ago(95), advanced_at=ago(95))


def test_the_sync_has_never_run(told, redis, alice, blog):
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    assert told("sync_never_ran", "never run") >= 90


def test_the_sync_has_stopped(told, stalled):
    assert told("sync_stopped", "worker and beat") >= 90


def test_the_sync_is_disabled(told, stalled):
    schedules.install()
    PeriodicTask.objects.filter(task=schedules.SYNC_TASK).update(enabled=False)
    assert told("sync_disabled", "disabled") >= 90


@pytest.mark.database("mysql", "postgres")
def test_the_sync_hangs(told, stalled, root):
    root("BEGIN")
    root("SELECT * FROM thumbs_synccursor FOR UPDATE")
    assert told("sync_hung", "holds its lock") >= 90


def test_the_sync_cannot_keep_up(told, stalled):
    SyncCursor.objects.update(advanced_at=timezone.now(), changes_stored=1)
    assert told("sync_slow", "has not caught up") >= 90


def test_only_deletions_wait(told, api, alice):
    sync()
    SyncCursor.objects.update(last_run_at=ago(900), advanced_at=ago(900))
    alice.delete()
    assert api().get("http://localhost/readyz").json()["status"] == "ok"
    Deletion.objects.update(created_at=ago(90))
    assert 89 <= told("sync_stopped", "worker and beat") < 800


def test_a_deletion_that_each_sync_works_on_is_not_lag(api, alice):
    sync()
    alice.delete()
    Deletion.objects.update(created_at=ago(900))
    assert api().get("http://localhost/readyz").json()["status"] == "ok"


def test_the_shard_count_is_wrong(told, stalled, settings):
    settings.THUMBS_SHARDS = conf().shards + 1
    assert told("wrong_shard_count", "THUMBS_SHARDS") >= 90


@pytest.mark.database("mysql", "postgres")
def test_the_database_is_read_only(told, stalled, database_server):
    set_read_only(database_server, True)
    try:
        assert told("mysql_read_only", f"{sql.name} is read-only") >= 90
    finally:
        set_read_only(database_server, False)


@pytest.mark.one_node
def test_redis_is_read_only(told, stalled, redis):
    redis.replicaof("127.0.0.1", 0)  # No server can have that port.
    try:
        redis.client_kill_filter(_type="normal")
        wait_for(lambda: not pulse().redis_up)
        assert told("redis_read_only", "is a replica") is None
    finally:
        redis.replicaof("NO", "ONE")


def test_any_refusal_of_redis_is_passed_on(told, stalled, monkeypatch):
    class Refusal(Unavailable):
        code = "refusal"

    def refuse(*_):
        raise Refusal("Its own words.")

    monkeypatch.setattr(slices, "backlogs", refuse)
    assert told("refusal", "Its own words.") is None


def test_both_stores_down_are_mailed_once_that_has_lasted(mailoutbox, monkeypatch):
    with redis_down(), mysql_down():
        for seconds in range(10**9, 10**9 + 80, 10):
            assert mailoutbox == []
            monkeypatch.setattr(alerts, "monotonic", lambda seconds=seconds: seconds)
            alerts.check_lag()
    (mail,) = mailoutbox
    assert "Redis is unavailable" in mail.body
    assert f"{sql.name} is unavailable" in mail.body
