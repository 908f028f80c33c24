"""What the 10-second task does itself, and what it hands to other tasks."""

import json
from datetime import timedelta
from threading import Event, Thread

import pytest
from django.db import connection
from django.utils import timezone

from tests.downtime import mysql_down, redis_down
from tests.faults.interrupts import elsewhere
from tests.likes import assert_settled, stored_count, sync
from thumbs import tasks
from thumbs.db.dialect import sql
from thumbs.db.locks import sole
from thumbs.models import EventBatch, SyncCursor
from thumbs.ops import jobs
from thumbs.services import like
from thumbs.signals import thumb_changed
from thumbsite.dev.waiting import wait_for


def queued(redis, queue):
    return [json.loads(message)["headers"]["task"] for message in redis.lrange(queue, 0, -1)]


def test_one_shard_is_synced_in_the_task_itself(settings, redis, alice, blog):
    settings.THUMBS_SHARDS = 1
    like(alice, "blog", blog.pk)
    tasks.sync()
    assert_settled(blog, alice)
    assert queued(redis, "thumbs.sync") == queued(redis, "celery") == []


@pytest.mark.one_node
@pytest.mark.with_redis
def test_several_shards_get_a_task_each(settings, redis, alice, blog):
    settings.THUMBS_SHARDS = 3
    like(alice, "blog", blog.pk)
    tasks.sync()
    assert queued(redis, "thumbs.sync") == [tasks.sync_shard.name] * 3
    assert stored_count(blog.pk) == 0
    for number in range(4):  # The last is from an earlier layout.
        tasks.sync_shard(number)
    assert_settled(blog, alice)


@pytest.mark.one_node
def test_events_go_out_in_a_task_of_their_own(settings, redis, alice, blog, request):
    def receiver(event, **_):
        heard.append(event.item_id)

    heard = []
    settings.THUMBS_SHARDS = 1
    thumb_changed.connect(receiver)
    request.addfinalizer(lambda: thumb_changed.disconnect(receiver))
    like(alice, "blog", blog.pk)
    tasks.sync()
    assert (heard, queued(redis, "celery")) == ([], [tasks.deliver_events.name])
    tasks.deliver_events()
    wait_for(lambda: not EventBatch.objects.exists())
    assert heard == [str(blog.pk)]


def test_a_receiver_that_hangs_keeps_no_slot_and_no_other_destination(
    settings, redis_server, alice, blog, request
):
    def receiver(**_):
        connection.close()  # As MySQL does to an idle client, whose locks go with it.
        calls.append("began")
        release.wait(15)
        calls.append("ended")

    calls, release = [], Event()
    settings.THUMBS_STREAM_URL = redis_server.url
    thumb_changed.connect(receiver)
    request.addfinalizer(lambda: thumb_changed.disconnect(receiver))
    like(alice, "blog", blog.pk)
    sync()
    for _ in range(3):
        tasks.deliver_events()
    wait_for(lambda: calls and not EventBatch.objects.filter(destination="stream").exists())
    assert calls == ["began"]
    release.set()
    wait_for(lambda: not EventBatch.objects.exists())


@pytest.mark.parametrize(
    ("outage", "store"),
    [pytest.param(redis_down, "Redis", marks=pytest.mark.with_redis), (mysql_down, sql.name)],
)
def test_an_outage_is_one_log_line(settings, caplog, outage, store):
    settings.THUMBS_SHARDS = 1
    with outage():
        tasks.sync()
    (record,) = caplog.records
    assert f"{store} is unavailable" in record.getMessage()
    assert not record.exc_info


@pytest.mark.one_node
@pytest.mark.with_redis
def test_a_sync_leaves_a_shard_to_another_until_that_one_stalls(settings, alice, blog):
    settings.THUMBS_SHARDS = 1
    like(alice, "blog", blog.pk)
    with sole("sync.0"):
        SyncCursor.objects.update(advanced_at=timezone.now() + timedelta(seconds=20))
        elsewhere(tasks.sync)
        assert stored_count(blog.pk) == 0
        SyncCursor.objects.update(advanced_at=timezone.now() - timedelta(minutes=1))
        elsewhere(tasks.sync)
    assert_settled(blog, alice)


@pytest.mark.parametrize(("seconds", "runs"), [([3], 1), ([13, 3], 2), ([13, 8, 3], 3)])
def test_a_sync_that_outlasts_a_beat_is_followed_at_once(settings, monkeypatch, seconds, runs):
    def sync_slowly(*_, **__):
        ended.append(ended[-1] + seconds[len(ended) - 1])
        return True

    settings.THUMBS_SHARDS, ended = 1, [1000]
    monkeypatch.setattr(tasks, "time", lambda: ended[-1])
    monkeypatch.setattr(tasks.runs, "sync_unless_under_way", sync_slowly)
    monkeypatch.setattr(tasks.sync_shard, "apply_async", lambda args: tasks.sync_shard(*args))
    tasks.sync_shard(0)
    assert len(ended) - 1 == runs


@pytest.mark.with_redis
@pytest.mark.parametrize(
    ("seconds", "arriving", "next_beat", "pauses"),
    [(2, 1, None, []), (2, 2, None, [3]), (7, 2, None, [0]), (2, 2, 1004, []), (2, 1, 4600, [])],
)
def test_a_busy_shard_is_synced_twice_a_beat(
    settings, monkeypatch, make_user, blog, seconds, arriving, next_beat, pauses
):
    def sync_beside_likes(*_, **__):
        clock.append(clock[-1] + seconds)
        return all(like(make_user(), blog).changed for _ in range(arriving))

    settings.THUMBS_SHARDS, clock, sent = 1, [1000], []
    monkeypatch.setattr(tasks, "time", lambda: clock[-1])
    monkeypatch.setattr(tasks.runs, "BUSY", 2)
    monkeypatch.setattr(tasks.runs, "sync_unless_under_way", sync_beside_likes)
    monkeypatch.setattr(
        tasks.sync_shard, "apply_async", lambda _, countdown: sent.append(countdown)
    )
    tasks.sync_shard(0, next_beat)
    assert sent == pauses


@pytest.mark.one_node
@pytest.mark.with_redis
def test_a_command_waits_for_the_run_that_is_under_way(settings, monkeypatch, alice, blog):
    def end_the_other_run(_seconds):
        seen.append(stored_count(blog.pk))
        released.set()

    def hold():
        with sole("sync.0"):
            held.set()
            released.wait(60)
        connection.close()

    settings.THUMBS_SHARDS = 1
    like(alice, "blog", blog.pk)
    SyncCursor.objects.update(advanced_at=timezone.now() + timedelta(seconds=20))
    seen, held, released = [], Event(), Event()
    Thread(target=hold).start()
    held.wait(60)
    monkeypatch.setattr("thumbs.sync.runs.sleep", end_the_other_run)
    assert jobs.sync_all() == 1
    assert set(seen) == {0}
