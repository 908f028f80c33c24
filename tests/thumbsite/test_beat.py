"""Beat keeps the sync going, and says so when it cannot."""

import pytest
from django.db import connection

from tests.downtime import age_backlog, mysql_down, redis_down
from tests.likes import assert_settled, stored_count
from thumbs.db.dialect import sql
from thumbs.models import Thumb
from thumbs.ops import alerts, jobs
from thumbs.services import like
from thumbsite.beat import Scheduler
from thumbsite.celery import app
from thumbsite.dev.app import CELERY
from thumbsite.dev.process import Process
from thumbsite.dev.servers import Redis
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def beat(monkeypatch):
    monkeypatch.setitem(
        connection.settings_dict, "OPTIONS", {**connection.settings_dict["OPTIONS"]}
    )
    with mysql_down():
        scheduler = Scheduler(app)
    yield scheduler
    scheduler.close()
    connection.close()


def send(beat, name="sync"):
    beat.tick()
    beat.apply_entry(beat.schedule[f"thumbs: {name}"])


def test_messages_do_not_pile_up(beat, redis):
    for _ in range(3):
        send(beat)
        send(beat, "missed compensation")
    assert (redis.llen("thumbs.sync"), redis.llen("thumbs.compensate")) == (1, 1)
    redis.flushall()
    send(beat)
    assert redis.llen("thumbs.sync") == 1


def test_waits_for_mysql_with_one_log_line(beat, redis, caplog):
    with mysql_down():
        for _ in range(3):
            beat.tick()
    assert caplog.messages == [f"Beat is waiting. {sql.name} is unavailable."]
    send(beat)
    assert redis.llen("thumbs.sync") == 1


def test_sends_a_sync_as_soon_as_redis_is_back(beat, redis):
    with redis_down():
        beat.tick()
    beat.tick()
    assert redis.llen("thumbs.sync") == 1


@pytest.mark.parametrize("a_message_waits", [False, True])
def test_syncs_by_itself_when_redis_is_full(beat, redis, alice, blog, a_message_waits):
    like(alice, "blog", blog.pk)
    if a_message_waits:
        send(beat)
    before = redis.config_get("maxmemory", "maxmemory-policy")
    redis.config_set("maxmemory-policy", "noeviction", "maxmemory", 1)
    try:
        send(beat)
    finally:
        for name, value in before.items():
            redis.config_set(name, value)
    assert_settled(blog, alice)


def test_outlives_a_sync_that_fails_in_its_own_process(beat, monkeypatch, caplog, tmp_path):
    url = f"redis+socket://{tmp_path}/absent"
    monkeypatch.setattr(app, "connection_for_write", lambda: app.connection(url))
    monkeypatch.setattr(jobs, "sync_all", lambda budget: 1 / 0)
    send(beat)
    assert caplog.messages[-1] == "The sync failed."


def test_mails_the_lag_with_no_worker(beat, settings, monkeypatch, mailoutbox, redis, alice, blog):
    settings.ADMINS = [("", "ops@example.com")]
    monkeypatch.setattr(alerts, "_mailed_at", {})
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    beat.tick()
    assert ["behind" in mail.subject for mail in mailoutbox] == [True]


def test_a_plain_worker_outlives_its_broker(beat, monkeypatch, tmp_path, child_env, alice, blog):
    with Redis(tmp_path / "broker", durable=False) as broker:
        url = broker.url.replace("unix://", "redis+socket://")
        monkeypatch.setattr(app, "connection_for_write", lambda: app.connection(url))
        env = {**child_env, "CELERY_BROKER_URL": url}
        like(alice, "blog", blog.pk)
        broker.kill()
        with Process("worker", tmp_path, [*CELERY, "worker"], env=env) as worker:
            wait_for(lambda: "Waiting for the broker" in worker.log.read_text())
            broker.start()
            send(beat)
            wait_for(lambda: stored_count(blog.pk) == 1)

            broker.kill()
            broker.start()
            blog.delete()
            send(beat)
            wait_for(lambda: not Thumb.objects.exists())
