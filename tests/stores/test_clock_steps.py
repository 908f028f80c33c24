"""The clock is set back, or forward and back. The monotonic clock and the servers' run on."""

import json
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import pytest
import time_machine
from django.db.models import F
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from tests.downtime import NOWHERE, age_backlog, mysql_down, redis_down
from tests.likes import sync
from thumbs.models import Compensation, DeadLetter, EventBatch, SyncCursor
from thumbs.ops import alerts, schedules
from thumbs.ops.status import pulse
from thumbs.redis import throttle
from thumbs.services import like
from thumbsite.beat import Scheduler
from thumbsite.celery import app

HOUR, YEAR = 3600, 365 * 86400


@pytest.fixture(autouse=True)
def fresh_process(settings, monkeypatch):
    settings.ADMINS = [("", "ops@example.com")]
    monkeypatch.setattr(alerts, "_mailed_at", {})


@contextmanager
def stepped(seconds):
    with time_machine.travel(timezone.now() + timedelta(seconds=seconds)) as traveller:
        yield traveller


@pytest.fixture
def make_beat(own_options):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Scheduler(app)))


def sent(beat, redis):
    """Run beat until nothing is due. Give the queues that got a message, and empty them."""
    for _ in range(5):
        beat.tick()
    queues = [name for name in ("thumbs.sync", "thumbs.compensate") if redis.exists(name)]
    for queue in queues:
        assert json.loads(redis.lpop(queue))["headers"]["expires"] is None
    return queues


@pytest.mark.one_node
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("ahead", [HOUR, YEAR])
def test_beat_goes_on_when_the_clock_is_set_back(make_beat, redis, ahead, restart):
    with stepped(ahead) as traveller:
        beat = make_beat()
        sent(beat, redis)
        traveller.shift(301)
        assert sent(beat, redis) == ["thumbs.sync", "thumbs.compensate"]
        beat.sync()
    with stepped(0) as traveller:
        beat = make_beat() if restart else beat
        sent(beat, redis)
        for _ in range(2):
            traveller.shift(10)
            assert "thumbs.sync" in sent(beat, redis)
        traveller.shift(300)
        assert "thumbs.compensate" in sent(beat, redis)


@pytest.mark.one_node
def test_beat_sees_an_edit_that_is_dated_before_the_last(make_beat, redis):
    with stepped(HOUR):
        beat = make_beat()
        sent(beat, redis)
    task = PeriodicTask.objects.get(task=schedules.SYNC_TASK)
    task.enabled = False
    task.save()
    assert task.name not in beat.schedule


def test_a_compensation_dated_ahead_stands_in_for_no_later_night():
    with stepped(YEAR):
        Compensation.objects.create(started_at=timezone.now(), finished_at=timezone.now())
    with stepped(2 * 86400):
        assert schedules.compensation_is_due()


def test_a_step_forward_is_no_lag(mailoutbox, alice):
    sync()
    alice.delete()
    with stepped(HOUR):
        assert pulse().problems == []
        with redis_down():
            alerts.check_lag()
    assert mailoutbox == []


def test_a_step_forward_makes_no_events_look_neglected(settings, mailoutbox, alice, blog):
    settings.THUMBS_STREAM_URL = f"unix://{NOWHERE}"
    like(alice, "blog", blog.pk)
    sync()
    assert EventBatch.objects.exists()
    with stepped(2 * HOUR):
        alerts.check_all()
    assert mailoutbox == []


def test_a_step_back_hides_no_outage(mailoutbox):
    sync()
    SyncCursor.objects.update(last_run_at=F("last_run_at") - timedelta(seconds=90))
    with stepped(-HOUR), redis_down():
        alerts.check_lag()
    assert ["behind" in mail.subject for mail in mailoutbox] == [True]


def test_a_mail_dated_ahead_mutes_no_later_one_and_is_not_repeated(mailoutbox):
    with stepped(YEAR):
        DeadLetter.objects.create(record="a", cause="First cause")
        alerts.check_all()
    DeadLetter.objects.create(record="b", cause="Second cause")
    with stepped(HOUR):
        alerts.check_all()
    with stepped(3 * HOUR):
        alerts.check_all()
    causes = [("First" in mail.body, "Second" in mail.body) for mail in mailoutbox]
    assert causes == [(True, False), (False, True)]


def test_a_pause_that_is_over_does_not_come_back(mailoutbox):
    DeadLetter.objects.create(record="a", cause="First cause")
    alerts.check_all()
    with stepped(HOUR + 60):
        alerts.check_all()
    DeadLetter.objects.create(record="b", cause="Second cause")
    alerts.check_all()
    assert len(mailoutbox) == 2


def test_a_pause_that_redis_dated_ahead_is_over(mailoutbox, redis, alice, blog):
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    throttle.claim(alerts.LAG, YEAR)  # As Redis finds the key once its clock is set back.
    with mysql_down():
        alerts.check_lag()
    assert len(mailoutbox) == 1
