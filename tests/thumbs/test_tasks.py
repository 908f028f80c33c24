"""What the 10-second task does itself, and what it hands to other tasks."""

import json

import pytest

from tests.downtime import mysql_down, redis_down
from tests.likes import assert_settled, stored_count
from thumbs import tasks
from thumbs.models import EventBatch
from thumbs.services import like
from thumbs.signals import thumb_changed


def queued(redis, queue):
    return [json.loads(message)["headers"]["task"] for message in redis.lrange(queue, 0, -1)]


def test_one_shard_is_synced_in_the_task_itself(settings, redis, alice, blog):
    settings.THUMBS_SHARDS = 1
    like(alice, "blog", blog.pk)
    tasks.sync()
    assert_settled(blog, alice)
    assert queued(redis, "thumbs.sync") == queued(redis, "celery") == []


@pytest.mark.one_node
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
    assert (heard, EventBatch.objects.count()) == ([str(blog.pk)], 0)


@pytest.mark.parametrize(("outage", "store"), [(redis_down, "Redis"), (mysql_down, "MySQL")])
def test_an_outage_is_one_log_line(settings, caplog, outage, store):
    settings.THUMBS_SHARDS = 1
    with outage():
        tasks.sync()
    (record,) = caplog.records
    assert f"{store} is unavailable" in record.getMessage()
    assert not record.exc_info
