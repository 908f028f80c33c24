import os
from contextlib import suppress
from io import StringIO
from itertools import count
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command

from tests.faults.interrupts import Killed, die, elsewhere
from tests.likes import assert_settled, sync
from tests.scale_out.stores import use
from thumbs import selectors, services
from thumbs.errors import Rebuilding, WrongShardCount
from thumbs.models import Deletion, Rebuild, SyncCursor, Thumb
from thumbs.redis.client.node import Node
from thumbs.redis.keys import layout
from thumbs.sync import reshard as resharding
from thumbsite.dev.servers import Redis

pytestmark = pytest.mark.one_node


def reshard(*args):
    output = StringIO()
    call_command("reshard_thumbs", *args, stdout=output)
    return output.getvalue()


def reshard_until(*, round_trip):
    """Die just before that round trip to Redis. True if the command ended first."""
    made, send = count(), Node.send

    def send_or_die(*args):
        return die() if next(made) == round_trip else send(*args)

    with suppress(Killed), patch.object(Node, "send", send_or_die):
        return bool(reshard())


def like_all(user, blogs):
    services.set_many([(str(user.pk), "blog", blog.pk, True) for blog in blogs])


@pytest.fixture
def blogs(blogs):
    return blogs[:6]


@pytest.fixture
def other_redis(tmp_path):
    with Redis(tmp_path / "redis", durable=False) as server:
        yield server


@pytest.mark.parametrize(("old", "new"), [(1, 4), (4, 1), (3, 5)])
def test_stored_and_waiting_likes_survive(settings, redis, alice, bob, blogs, old, new):
    settings.THUMBS_SHARDS = old
    like_all(alice, blogs)
    sync()
    like_all(bob, blogs)
    settings.THUMBS_SHARDS = new

    assert f"shards is {new} (it was {old})" in reshard()

    for shard in layout(old):
        assert redis.keys(f"{shard.cached}*") == []
    for blog in blogs:
        assert_settled(blog, alice, bob)
    assert not services.like(bob, "blog", blogs[0].pk).changed
    assert not Rebuild.objects.exists()
    assert "unchanged" in reshard()


def test_a_process_with_another_count_refuses_and_says_why(settings, api, alice, blog):
    client, path = api(alice), f"/thumbs/blog/{blog.pk}"
    client.put(path)
    settings.THUMBS_SHARDS = 4
    assert client.put(path).json()["code"] == "wrong_shard_count"
    reshard()

    settings.THUMBS_SHARDS = 1

    for answer in client.delete(path), client.get(path):
        assert (answer.status_code, answer.json()["code"]) == (503, "wrong_shard_count")
        assert "laid out for 4" in answer.json()["detail"]
    with pytest.raises(WrongShardCount):
        sync()


def test_pending_deletions_are_finished(settings, alice, bob, blogs):
    like_all(alice, blogs)
    like_all(bob, blogs)
    sync()
    bob.delete()
    blogs.pop().delete()
    assert Deletion.objects.exists()
    settings.THUMBS_SHARDS = 4

    reshard()

    assert (Deletion.objects.count(), Thumb.objects.count()) == (0, len(blogs))
    for blog in blogs:
        assert_settled(blog, alice)


def test_old_processes_that_were_left_running_lose_nothing(settings, monkeypatch, alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    switch, rounds = resharding._switch, count()

    def interfere(old_settings, *others):
        with old_settings():
            with pytest.raises(Rebuilding):
                services.like(bob, "blog", blog.pk)
            if next(rounds) == 0:
                elsewhere(sync)  # A worker reopens the shard.
                assert services.like(bob, "blog", blog.pk).changed
        return switch(old_settings, *others)

    monkeypatch.setattr("thumbs.cache.trips._BRIEF_CLOSURE_MS", 0)
    monkeypatch.setattr(resharding, "_switch", interfere)
    settings.THUMBS_SHARDS = 2
    reshard()

    assert next(rounds) == 2
    assert_settled(blog, alice, bob)


@pytest.mark.scale_out
def test_a_run_that_is_killed_at_any_point_can_run_again(settings, make_user, blog):
    likers = []
    for step in count():
        settings.THUMBS_SHARDS = 1 + step % 2
        likers.append(make_user())
        leaver = make_user()
        like_all(leaver, [blog])
        sync()
        like_all(likers[-1], [blog])
        leaver.delete()
        settings.THUMBS_SHARDS = 2 - step % 2

        finished = reshard_until(round_trip=step // 2)
        reshard()

        assert_settled(blog, *likers)
        if finished:
            break
    assert step > 40


def test_a_run_that_is_killed_just_before_it_commits_can_run_again(settings, alice, blog):
    services.like(alice, "blog", blog.pk)
    settings.THUMBS_SHARDS = 2
    with patch.object(resharding.deletions, "reassign", die), pytest.raises(Killed):
        reshard()

    assert "it was 1" in reshard()
    assert_settled(blog, alice)


def test_a_move_needs_the_old_url_and_a_new_count(settings, other_redis, alice, blog):
    services.like(alice, "blog", blog.pk)
    old = ("--from-url", os.environ["REDIS_URL"])

    use(settings, other_redis.url)
    with pytest.raises(CommandError, match="change THUMBS_SHARDS too"):
        reshard(*old)
    settings.THUMBS_SHARDS = 2
    with pytest.raises(CommandError, match="--from-url"):
        reshard()
    with pytest.raises(CommandError, match="--from-url must look like"):
        reshard("--from-url", "localhost")

    assert "it was 1" in reshard(*old)
    assert "unchanged" in reshard(*old)
    assert_settled(blog, alice)


def test_nothing_is_closed_while_the_new_redis_is_down(settings, other_redis, alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    other_redis.kill()
    use(settings, other_redis.url, THUMBS_SHARDS=2)

    with pytest.raises(CommandError, match="Redis is unavailable"):
        reshard("--from-url", os.environ["REDIS_URL"])

    use(settings, os.environ["REDIS_URL"])
    assert services.like(bob, "blog", blog.pk).count == 2


@pytest.mark.scale_out
def test_from_one_node_to_a_cluster(settings, cluster, alice, blogs):
    use(settings, os.environ["REDIS_URL"])
    like_all(alice, blogs)
    use(settings, cluster.url, THUMBS_MIN_REPLICAS=0)

    reshard("--from-url", os.environ["REDIS_URL"])

    assert SyncCursor.objects.count() == 12
    assert all(state.liked for state in selectors.states(alice, "blog", [b.pk for b in blogs]))
    for blog in blogs:
        assert_settled(blog, alice)
