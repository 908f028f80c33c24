"""A like reaches MySQL once, with its own time, however it meets the sync."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from time import sleep

import pytest
from django.utils import timezone

from blogs.models import Blog
from tests.likes import assert_settled, live_count, stored_likers, sync
from thumbs import selectors
from thumbs.errors import RedisUnavailable
from thumbs.models import DailyCount, SliceLog, SyncCursor, Thumb
from thumbs.redis import slices
from thumbs.redis.keys import shard_of, shards
from thumbs.services import like, set_many, unlike
from thumbs.sync import loop
from thumbs.sync.loop import Loop
from thumbs.values.times import to_ms


@pytest.mark.with_redis
def test_a_like_is_stored_with_the_time_of_the_like(alice, blog):
    before = timezone.now() - timedelta(milliseconds=1)
    like(alice, "blog", blog.pk)
    after = timezone.now()
    sleep(0.01)
    assert stored_likers(blog.pk) == []
    sync()
    assert_settled(blog, alice)
    assert before <= Thumb.objects.get().liked_at <= after
    assert SliceLog.objects.get().hottest == {f"blog:{blog.pk}": 1}


def test_like_then_unlike_before_any_sync_leaves_no_row(alice, blog):
    like(alice, "blog", blog.pk)
    assert unlike(alice, "blog", blog.pk).count == 0
    assert live_count(blog.pk) == 0
    sync()
    assert_settled(blog)


def test_unlike_and_like_within_one_slice_renews_the_time(alice, bob, blog):
    like(alice, "blog", blog.pk)
    sync()
    first = Thumb.objects.get().liked_at
    sleep(0.002)
    unlike(alice, "blog", blog.pk)
    like(alice, "blog", blog.pk)
    like(bob, "blog", blog.pk)
    sync()
    assert_settled(blog, alice, bob)
    assert Thumb.objects.get(user=alice).liked_at > first


def test_unlike_like_unlike_within_one_slice_removes_the_row(alice, blog):
    like(alice, "blog", blog.pk)
    sync()
    for action in (unlike, like, unlike):
        assert action(alice, "blog", blog.pk).changed
    sync()
    assert_settled(blog)


def test_parallel_unlikes_take_one_like_back(alice, bob, blog):
    like(alice, "blog", blog.pk)
    like(bob, "blog", blog.pk)
    with ThreadPoolExecutor(20) as pool:
        outcomes = list(pool.map(lambda _: unlike(alice, "blog", blog.pk), range(20)))
    assert sum(outcome.changed for outcome in outcomes) == 1
    assert {outcome.count for outcome in outcomes} == {1}
    sync()
    assert_settled(blog, bob)


@pytest.mark.parametrize("action", [like, unlike])
@pytest.mark.with_redis
def test_a_change_that_arrives_while_its_slice_is_synced(alice, bob, blog, action):
    like(alice, "blog", blog.pk)
    run = Loop(shard_of(f"blog:{blog.pk}"))
    run.turn()
    like(bob, "blog", blog.pk)
    action(alice, "blog", blog.pk)
    run.drain()
    likers = [alice, bob] if action is like else [bob]
    assert stored_likers(blog.pk) == [alice.pk]
    assert live_count(blog.pk) == len(likers)
    assert selectors.state(alice, "blog", blog.pk).liked is (action is like)
    sync()
    assert_settled(blog, *likers)


@pytest.mark.with_redis
def test_a_long_gap_keeps_each_likes_own_time_and_day(redis, make_user, blog):
    times = [
        datetime(2020, 1, 1, 23, 58, tzinfo=UTC),
        datetime(2020, 1, 2, 0, 3, tzinfo=UTC),
        datetime(2020, 1, 2, 23, 58, tzinfo=UTC),
    ]
    users = [make_user() for _ in times]
    item = f"blog:{blog.pk}"
    for user, time in zip(users, times, strict=True):
        like(user, "blog", blog.pk)
        redis.zadd(shard_of(item).open, {f"{item}:{user.pk}": to_ms(time) * 1000})
    sync()
    assert_settled(blog, *users)
    assert [row.liked_at for row in Thumb.objects.order_by("user")] == times
    assert {row.day.day: row.count for row in DailyCount.objects.all()} == {1: 1, 2: 2}


@pytest.mark.with_redis
def test_a_failed_release_is_replayed_without_effect(alice, blog, monkeypatch):
    def fail(*args, **kwargs):
        raise RedisUnavailable

    like(alice, "blog", blog.pk)
    with monkeypatch.context() as patch:
        patch.setattr(slices, "release", fail)
        with pytest.raises(RedisUnavailable):
            sync()
    row = Thumb.objects.get()
    SyncCursor.objects.exclude(position=0).update(position=0, done=False)  # Apply it all again too.
    sync()
    assert_settled(blog, alice)
    assert Thumb.objects.get().pk == row.pk
    assert sum(backlog.records for backlog in slices.backlogs()) == 0


def test_a_slice_of_many_windows_and_chunks(make_user, make_blog, monkeypatch):
    monkeypatch.setattr(loop, "WINDOW", 100)
    monkeypatch.setattr(loop, "CHUNK", 30)
    users, blogs = [make_user() for _ in range(30)], [make_blog() for _ in range(11)]
    set_many([(str(user.pk), "blog", blog.pk, True) for user in users for blog in blogs])
    for shard in shards():
        while Loop(shard).turn():  # A new worker for each turn.
            pass
    for blog in blogs:
        assert_settled(blog, *users)


@pytest.mark.with_redis
def test_dirty_keys_have_no_ttl_until_they_are_released(redis, alice, blog):
    shard = shard_of(f"blog:{blog.pk}")
    keys = [f"{shard.likes}{alice.pk}", f"{shard.count}blog:{blog.pk}"]
    for action in (like, unlike):
        action(alice, "blog", blog.pk)
        assert [redis.ttl(key) for key in keys] == [-1, -1]
        sync()
        assert all(6 * 3600 - 60 < redis.ttl(key) <= 12 * 3600 for key in keys)
        assert not redis.exists(f"{shard.recent}blog:{blog.pk}", *shard.slices[1:])


@pytest.mark.one_node
@pytest.mark.with_redis
def test_a_batch_weighs_each_users_set_once(redis, alice, make_blog, settings, request):
    settings.THUMBS_SHARDS = 1
    redis.config_set("maxmemory", "1gb")
    request.addfinalizer(lambda: redis.config_set("maxmemory", 0))
    set_many([(str(alice.pk), "blog", make_blog().pk, True) for _ in range(10)])
    assert redis.hget(shards()[0].meta, "open_pinned") == b"3"  # Her first like, and two marks.


def test_a_stale_save_keeps_the_count(make_user, blog):
    users = [make_user() for _ in range(8)]
    for user in users[:5]:
        like(user, "blog", blog.pk)
    sync()
    stale = Blog.objects.get()
    for user in users[5:]:
        like(user, "blog", blog.pk)
    sync()
    stale.title = "Edited"
    stale.save()
    assert (stale.thumb_count, Blog.objects.get().title) == (5, "Edited")
    assert_settled(blog, *users)


@pytest.mark.with_redis
def test_what_is_deleted_after_its_look_up_keeps_no_likes(
    settings, make_user, make_blog, monkeypatch
):
    settings.THUMBS_SHARDS = 1
    monkeypatch.setattr(loop, "CHUNK", 2)
    (stayer, leaver), blogs = (make_user(), make_user()), [make_blog() for _ in range(4)]
    set_many([(str(user.pk), "blog", blog.pk, True) for user in (stayer, leaver) for blog in blogs])
    _, doomed, *_ = sorted(blogs, key=lambda blog: str(blog.pk))
    worker = Loop(shards()[0])
    worker.turn()
    (window,) = worker._windows.values()
    (coming,) = window._coming.values()
    assert {row[:2] for row in coming.result().inserts} == {("blog", str(doomed.pk))}
    blogs.remove(doomed)
    doomed.delete()
    leaver.delete()
    worker.drain()
    sync()
    assert Thumb.objects.count() == len(blogs)
    for blog in blogs:
        assert_settled(blog, stayer)
