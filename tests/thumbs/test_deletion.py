"""Deleting a user or an item removes their likes everywhere, pending ones included."""

import pytest
from django.db import transaction

from blogs.models import Blog, Comment
from tests.likes import assert_settled, live_count, sync
from thumbs import registry, selectors
from thumbs.errors import ItemNotFound, RedisUnavailable, UserNotFound
from thumbs.models import DailyCount, Deletion, Thumb, ThumbCount
from thumbs.redis import entries
from thumbs.redis.keys import shard_of, shards
from thumbs.services import delete_item, like
from thumbs.sync import deletions, runs
from users.models import User


def assert_nothing_left():
    for model in (Thumb, ThumbCount, DailyCount, Deletion):
        assert not model.objects.exists(), model


def test_a_deleted_users_stored_and_pending_likes_go(alice, bob, make_blog):
    first, second = make_blog(), make_blog()
    like(alice, "blog", first.pk)
    like(bob, "blog", first.pk)
    sync()
    like(alice, "blog", second.pk)
    User.objects.filter(pk=alice.pk).delete()
    with pytest.raises(UserNotFound):
        like(alice, "blog", second.pk)
    sync()
    assert_settled(first, bob)
    assert_settled(second)
    assert sum(row.count for row in DailyCount.objects.all()) == 1
    assert not Deletion.objects.exists()


def test_a_deleted_item_leaves_and_the_rest_of_the_slice_applies(redis, alice, bob, make_blog):
    doomed, other = make_blog(), make_blog()
    item = f"blog:{doomed.pk}"
    like(alice, "blog", doomed.pk)
    sync()
    like(bob, "blog", doomed.pk)
    like(bob, "blog", other.pk)
    Blog.objects.filter(pk=doomed.pk).delete()
    with pytest.raises(ItemNotFound):
        live_count(doomed.pk)
    sync()
    assert_settled(other, bob)
    assert Thumb.objects.count() == ThumbCount.objects.count() == DailyCount.objects.count() == 1
    shard = shard_of(item)
    assert [redis.zscore(f"{shard.likes}{user.pk}", item) for user in (alice, bob)] == [None, None]
    assert not redis.exists(shard.recent + item)


def test_a_cascade_removes_every_type_of_like(alice, bob, blog):
    comment = Comment.objects.create(blog=blog, author=bob, content="Nice")
    for item_type, item_id in [("blog", blog.pk), ("bookmark", blog.pk), ("comment", comment.pk)]:
        like(alice, item_type, item_id)
    sync()
    blog.author.delete()
    sync()
    assert_nothing_left()


@pytest.mark.with_redis
def test_a_deletion_with_redis_down_is_finished_by_the_sync(alice, bob, blog, monkeypatch):
    def down(*args, **kwargs):
        raise RedisUnavailable

    blog_id = blog.pk
    like(alice, "blog", blog_id)
    sync()
    with monkeypatch.context() as patch:
        patch.setattr(entries, "mark_deleted", down)
        blog.delete()
    like(bob, "blog", blog_id)  # Redis has not heard yet.
    sync()
    assert_nothing_left()
    assert selectors.states(alice, "blog", [blog_id]) == []


def test_a_deletion_that_rolls_back_removes_nothing(alice, blog):
    like(alice, "blog", blog.pk)
    with transaction.atomic():
        Blog.objects.all().delete()
        transaction.set_rollback(True)
    sync()
    assert_settled(blog, alice)


@pytest.mark.with_redis
def test_a_large_deletion_goes_in_steps(make_user, blog, monkeypatch):
    monkeypatch.setattr(deletions, "ROWS_PER_STEP", 4)
    for _ in range(10):
        like(make_user(), "blog", blog.pk)
    sync()
    blog.delete()
    for left in (6, 2, 0):
        for shard in shards():
            runs.sync(shard, budget=0)
        assert Thumb.objects.count() == left
    assert_nothing_left()


@pytest.mark.with_redis
def test_a_deleted_external_id_starts_again_from_nothing(alice, bob, request):
    registry.register_external("clip")
    request.addfinalizer(lambda: registry.unregister("clip"))
    like(alice, "clip", "a")
    sync()
    like(bob, "clip", "a")
    delete_item("clip", "a")
    assert selectors.states(alice, "clip", ["a"]) == []
    sync()
    assert_nothing_left()
    again = like(alice, "clip", "a")
    assert (again.count, again.changed) == (1, True)
