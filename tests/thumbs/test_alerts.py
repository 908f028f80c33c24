"""Admins hear of each problem, and at most once an hour."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db.models import F

from tests.downtime import age_backlog, mysql_down, redis_down
from tests.likes import assert_settled, sync
from thumbs.db.dialect import sql
from thumbs.models import Alert, DeadLetter, SyncCursor, ThumbCount
from thumbs.ops import alerts, jobs
from thumbs.services import like


@pytest.fixture(autouse=True)
def admins(settings):
    settings.ADMINS = [("", "ops@example.com")]
    yield
    new_process()


@pytest.fixture
def lagging(redis, alice, blog):
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)


def new_process():
    alerts._mailed_at.clear()


def an_hour_passes(redis):
    Alert.objects.update(sent_at=F("sent_at") - timedelta(hours=1))
    DeadLetter.objects.update(created_at=F("created_at") - timedelta(hours=1))
    for key in redis.keys("thumb:limit:*"):
        redis.delete(key)
    new_process()


def break_mail(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = __file__


def test_a_healthy_system_sends_nothing(mailoutbox, alice, blog):
    like(alice, "blog", blog.pk)
    alerts.check_all()
    jobs.compensate()
    assert mailoutbox == []


def test_a_dead_letter_in_a_quiet_hour_is_mailed_after_it(mailoutbox, redis):
    DeadLetter.objects.create(record="a", cause="First cause")
    jobs.sync_all()
    DeadLetter.objects.create(record="b", cause="Second cause", kind=DeadLetter.Kind.EVENTS)
    jobs.sync_all()
    assert [mail.to for mail in mailoutbox] == [["ops@example.com"]]
    for _ in range(2):
        an_hour_passes(redis)
        jobs.sync_all()
    causes = [("First" in mail.body, "Second" in mail.body) for mail in mailoutbox]
    assert causes == [(True, False), (False, True)]


def test_repaired_drift_is_mailed_and_a_dry_run_is_not(mailoutbox, alice, blog):
    like(alice, "blog", blog.pk)
    sync()
    ThumbCount.objects.update(count=7)
    jobs.compensate(dry_run=True)
    jobs.sync_all()
    assert mailoutbox == []
    jobs.compensate()
    (mail,) = mailoutbox
    assert f"blog:{blog.pk}" in mail.body


@pytest.mark.with_redis
def test_lag_is_mailed_once_an_hour_whichever_store_remembers(mailoutbox, redis, lagging):
    call_command("thumb_status", alert=True, verbosity=0)
    new_process()
    with mysql_down():
        alerts.check_lag()
    redis.delete(*redis.keys("thumb:limit:*"))
    alerts.check_lag()
    assert len(mailoutbox) == 1
    an_hour_passes(redis)
    alerts.check_lag()
    assert len(mailoutbox) == 2


@pytest.mark.with_redis
def test_lag_is_mailed_once_when_mysql_is_the_cause(mailoutbox, lagging):
    with mysql_down():
        alerts.check_all()
        new_process()
        alerts.check_all()
    alerts.check_all()
    (mail,) = mailoutbox
    assert f"{sql.name} is unavailable" in mail.body


@pytest.mark.with_redis
def test_lag_is_mailed_when_redis_is_the_cause(mailoutbox):
    sync()
    with redis_down():
        alerts.check_lag()
        assert mailoutbox == []
        SyncCursor.objects.update(last_run_at=F("last_run_at") - timedelta(seconds=90))
        alerts.check_lag()
    (mail,) = mailoutbox
    assert "Redis is unavailable" in mail.body


@pytest.mark.with_redis
def test_a_failed_mail_breaks_nothing_and_is_tried_again(
    mailoutbox, settings, lagging, alice, blog
):
    working = settings.EMAIL_BACKEND
    DeadLetter.objects.create(record="a", cause="A cause")
    break_mail(settings)
    alerts.check_lag()
    settings.EMAIL_BACKEND = working
    alerts.check_lag()
    break_mail(settings)
    jobs.sync_all()
    assert_settled(blog, alice)
    settings.EMAIL_BACKEND = working
    jobs.sync_all()
    assert ["dead letters" in mail.subject for mail in mailoutbox] == [False, True]


def test_a_printed_mail_stays_out_of_an_export(settings, capsys):
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    DeadLetter.objects.create(record="a", cause="A cause")
    call_command("export_thumbs")
    printed = capsys.readouterr()
    assert printed.out.splitlines() == ["user,type,id,liked_at"]
    assert "A cause" in printed.err
