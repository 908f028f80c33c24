"""A slice is released by position, and most of its likes with no word of their own."""

from time import time

from tests.faults.interrupts import before, snapshot
from tests.likes import sync
from thumbs import selectors, services
from thumbs.redis import slices
from thumbs.redis.keys import shards
from thumbs.sync import runs
from thumbs.values.items import Item
from thumbs.values.records import Record


def test_a_rollback_between_two_calls_skips_none_of_them(redis, scene):
    scene.like(scene.users[0])
    sync()
    scene.assert_live()  # So that every user is cached.
    imported = scene.users[1:3]
    slices.queue(scene.shard, [Record.imported(scene.item, str(u.pk), 10**12) for u in imported])
    scene.likers.update(imported)
    scene.drain_until("release")

    with before("release", snapshot(redis), skip=1):
        scene.drain()

    scene.assert_settles()


def test_a_release_that_deleted_its_first_records_goes_on(redis, scene):
    """Release 0.1.0 kept no position."""
    scene.fill_a_slice()
    scene.drain_until("release", 2)
    first = sorted(redis.zrange(scene.shard.sealed, 0, 3))[:2]
    redis.zrem(scene.shard.sealed, *first)
    assert redis.hdel(scene.shard.meta, "released")

    scene.assert_settles()


def test_an_item_that_never_rests_keeps_only_its_unsynced_changes(
    settings, redis, make_user, make_blog
):
    settings.THUMBS_SHARDS = 1
    (other, blog), (*early, late) = (make_blog(), make_blog()), [make_user() for _ in range(3)]
    item = Item.of("blog", max(other.pk, blog.pk, key=str))
    shard = shards()[0]
    for user in early:
        services.like(user, other)
        services.like(user, blog)
    seconds, microseconds = redis.time()
    redis.hset(shard.meta, "stamp", seconds * 10**6 + microseconds + 2000)  # Seal in a later ms.

    with before("release", lambda: services.like(late, item.type, item.id)):
        runs.sync(shard)

    assert redis.zrange(shard.recent + item, 0, -1) == [str(late.pk).encode()]
    sync()
    assert not redis.keys(shard.recent + "*")


def test_a_release_that_is_done_again_gives_each_user_a_ttl(redis, scene):
    scene.like(*scene.users[:2])
    scene.drain_until("release")

    with before("release", snapshot(redis), skip=1):
        scene.drain()

    assert all(redis.ttl(scene.shard.likes + str(user.pk)) > 0 for user in scene.likers)


def test_an_unlike_is_settled_though_an_import_of_its_pair_waits(
    settings, make_user, make_blog, alice
):
    settings.THUMBS_SHARDS = 1
    first, blog = sorted((make_blog(), make_blog()), key=lambda each: str(each.pk))
    fans = []

    def keep_busy():
        fans.append(make_user())
        services.like(fans[-1], blog)

    def queue_import():
        ms = int(time() * 1000) + 1000
        items = [Item.of("blog", each.pk) for each in (first, blog)]
        slices.queue(shards()[0], [Record.imported(item, str(alice.pk), ms) for item in items])
        keep_busy()

    services.like(alice, blog)
    sync()
    services.unlike(alice, blog)
    for step in (queue_import, keep_busy):
        with before("release", step):
            runs.sync(shards()[0])

    assert {each.user for each in selectors.likers(alice, "blog", blog.pk).results} == {
        alice,
        *fans,
    }
