"""A worker or a request stops between two Redis calls, and the world goes on without it."""

from contextlib import suppress

import pytest
from django.db import DatabaseError, OperationalError, connection

from tests import databases
from tests.faults.interrupts import (
    Killed,
    backup,
    before,
    die,
    elsewhere,
    lose_lock,
    set_clock_back,
)
from tests.faults.scene import each_point_of_a_sync, points
from tests.likes import stored_count, sync
from thumbs import selectors, services
from thumbs.errors import Rebuilding, RedisUnavailable
from thumbs.models import SyncCursor, Thumb, ThumbCount
from thumbs.redis import slices
from thumbs.redis.client.connection import send
from thumbs.sync import runs
from thumbs.sync.loop import Loop
from thumbs.values.records import Record

each_fill = pytest.mark.parametrize("fill", ["fill_user", "fill_items"])


def outlive_the_lock(run, call, meanwhile, *, skip=0):
    """Pause `run` before a call, take its row lock away, and wake it after `meanwhile`."""

    def pause():
        lose_lock()
        elsewhere(meanwhile)

    with before(call, pause, skip=skip), suppress(DatabaseError):
        run()
    connection.close()


def evict(scene, user):
    send(("DEL", scene.shard.count + scene.item, scene.shard.likes + str(user.pk)))


def close(scene):
    mark = slices.backlogs([scene.shard])[0].mark
    assert slices.close(scene.shard, slices.fresh_id(), seen_mark=mark)


@each_point_of_a_sync
def test_a_killed_worker_loses_nothing(scene, call, skip):
    scene.fill_a_slice()
    scene.drain_until(call, skip)
    assert stored_count(scene.blog.pk) == len(scene.stored())
    scene.assert_live()
    scene.assert_settles()


@each_point_of_a_sync
def test_changes_during_a_sync_show_at_once_and_stay_dirty(redis, scene, call, skip):
    scene.fill_a_slice()
    first, second, third = scene.users[:3]

    def change():
        scene.like(first)
        scene.unlike(second, third)

    with before(call, lambda: elsewhere(change), skip=skip):
        scene.drain()
    if redis.exists(scene.shard.open):
        for key in redis.keys(f"{scene.shard.cached}*"):
            if redis.ttl(key) > 0:
                redis.delete(key)
        assert redis.zcard(scene.shard.recent + scene.item) == 3
    scene.assert_live()
    scene.assert_settles()


@each_point_of_a_sync
def test_a_worker_that_wakes_after_a_later_slice_undoes_nothing(scene, call, skip):
    scene.fill_a_slice()

    def go_on():
        sync()
        scene.like(scene.users[0])
        scene.unlike(*scene.users[1:6])
        sync()
        scene.unlike(scene.users[0])
        scene.like(*scene.users[4:6])
        scene.drain_until("read_slice")  # A third slice is sealed, with the same pairs in it.

    outlive_the_lock(scene.drain, call, go_on, skip=skip)
    scene.assert_live()
    scene.assert_settles()


def test_a_slice_that_has_gone_cannot_be_read_under_its_id(redis, scene):
    scene.fill_a_slice()
    scene.drain_until("read_slice")
    gone = redis.hget(scene.shard.meta, "sealed").decode()
    sync()
    scene.like(scene.users[0])
    scene.drain_until("read_slice")
    assert slices.read(scene.shard, gone, 0, 1) is None


def test_a_second_worker_waits_for_the_first(scene):
    scene.fill_a_slice()

    def second_worker():
        databases.run(
            mysql="SET innodb_lock_wait_timeout = 1",
            postgresql="SET lock_timeout = 1",
            sqlite="PRAGMA busy_timeout = 1",
        )
        with pytest.raises(OperationalError, match=r"[Ll]ock.* timeout|is locked"):
            Loop(scene.shard).turn()

    with before("read_slice", lambda: elsewhere(second_worker)):
        scene.drain()
    scene.assert_settles()


def test_a_chunk_and_its_cursor_commit_together(scene, monkeypatch):
    scene.fill_a_slice()
    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(SyncCursor, "save", lambda *_: die())
        scene.drain()
    assert scene.stored() == {scene.users[0]}

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr("thumbs.sync.counts.add", lambda *_, **__: die())
        scene.drain()
    assert scene.stored() == {scene.users[0]}
    scene.assert_settles()


def test_a_slice_that_is_applied_twice_counts_once(scene):
    scene.fill_a_slice()
    scene.drain_until("release")
    SyncCursor.objects.filter(shard=scene.shard.number).update(position=0, done=False)
    scene.assert_settles()


@points(seal=3, release=3)
def test_a_half_applied_slice_outlives_a_killed_redis(own_redis, scene, call, skip):
    scene.fill_a_slice()
    scene.drain_until(call, skip)
    scene.unlike(scene.users[1])
    own_redis.kill()
    own_redis.start()
    with suppress(RedisUnavailable):  # The first call may find its connection dead.
        send(("PING",))
    scene.assert_live()
    scene.assert_settles()


@each_fill
def test_a_fill_that_read_mysql_before_a_release_is_refused(scene, fill):
    user = scene.users[0]
    sync()

    def go_on():
        scene.like(user)
        sync()
        evict(scene, user)

    with before(fill, lambda: elsewhere(go_on)):
        selectors.state(user, "blog", scene.blog.pk)
    scene.assert_live()


@each_fill
def test_a_fill_that_arrives_during_a_release_is_refused(scene, fill):
    user = scene.users[0]
    sync()

    def go_on():
        scene.like(user, *scene.users[1:3])
        scene.drain_until("release", 1)
        evict(scene, user)

    with before(fill, lambda: elsewhere(go_on)):
        selectors.state(user, "blog", scene.blog.pk)
    scene.assert_live()
    scene.assert_settles()


@each_fill
@pytest.mark.parametrize("heavy", [False, True])
def test_a_fill_leaves_a_newer_change_alone(scene, make_blog, fill, heavy):
    user = scene.users[0]
    for _ in range(3 * heavy):
        services.like(user, "blog", make_blog().pk)
    scene.like(user)
    sync()
    evict(scene, user)

    with before(fill, lambda: elsewhere(lambda: scene.unlike(user))):
        selectors.state(user, "blog", scene.blog.pk)
    scene.assert_live()


def remove_a_like_by_hand(scene):
    """Change MySQL as a restore does, but leave the cursor where it is."""
    Thumb.objects.all().delete()
    ThumbCount.objects.update(count=0)
    scene.likers.clear()


@each_fill
def test_a_fill_is_refused_while_the_shard_is_closed(redis, scene, fill):
    user = scene.users[0]
    scene.like(user)
    sync()
    evict(scene, user)

    def go_on():
        evict(scene, user)
        redis.delete(scene.shard.views.stored)
        close(scene)

    with before(fill, go_on):
        assert not selectors.state(user, "blog", scene.blog.pk).live
    assert redis.keys(f"{scene.shard.cached}*") == []


@each_fill
def test_a_fill_that_read_mysql_before_a_rebuild_is_refused(scene, fill):
    user = scene.users[0]
    scene.like(user)
    sync()
    evict(scene, user)

    def go_on():
        remove_a_like_by_hand(scene)
        runs.rebuild(scene.shard)

    with before(fill, lambda: elsewhere(go_on)):
        selectors.state(user, "blog", scene.blog.pk)
    scene.assert_live()


def test_a_closed_shard_refuses_writes_and_reads_from_mysql(scene, monkeypatch):
    monkeypatch.setattr("thumbs.cache.trips._BRIEF_CLOSURE_MS", -1000)
    scene.fill_a_slice()
    close(scene)
    with pytest.raises(Rebuilding):
        scene.like(scene.users[0])
    assert not slices.queue(scene.shard, [Record(scene.item)])
    state = selectors.state(scene.users[0], "blog", scene.blog.pk)
    assert (state.liked, state.count, state.live) == (True, 1, False)
    scene.assert_settles()


@pytest.mark.parametrize("closed_again", [False, True])
def test_a_worker_that_wakes_while_forgetting_spares_new_likes(scene, closed_again):
    scene.like(scene.users[0])
    sync()
    close(scene)

    def go_on():
        sync()
        scene.like(scene.users[1])
        if closed_again:
            close(scene)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slices, "SCAN_SIZE", 1000)
        outlive_the_lock(scene.drain, "forget", go_on)
    assert slices.backlogs([scene.shard])[0].closed == closed_again
    if not closed_again:
        scene.assert_live()
    scene.assert_settles()


def test_a_worker_that_wakes_while_forgetting_does_not_end_a_later_rebuild(redis, scene):
    sync()
    close(scene)

    def go_on():
        sync()
        scene.like(scene.users[0])
        sync()
        remove_a_like_by_hand(scene)
        close(scene)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slices, "SCAN_SIZE", 1000)
        outlive_the_lock(scene.drain, "forget", go_on)
    sync()
    scene.assert_live()


def test_a_restored_mysql_is_followed_after_a_rebuild(scene):
    first, second, third = scene.users[:3]
    scene.like(first)
    sync()
    restore = backup()
    scene.unlike(first)
    scene.like(second)
    sync()
    scene.like(third)

    restore()
    runs.rebuild(scene.shard)

    scene.likers = {first, third}
    scene.assert_settles()


@each_point_of_a_sync
def test_mysql_can_be_restored_to_any_moment_of_a_sync(scene, call, skip):
    scene.fill_a_slice()
    scene.drain_until(call, skip)
    restore, stored = backup(), scene.stored()
    sync()
    scene.like(scene.users[6])

    restore()
    runs.rebuild(scene.shard)

    scene.likers = stored | {scene.users[6]}
    scene.assert_settles()


def test_a_batch_with_a_cold_pair_is_written_whole_and_once(scene):
    warm, cold = scene.users[:2]
    scene.like(warm)
    sync()
    batch = [
        (str(warm.pk), "blog", scene.blog.pk, False),
        (str(cold.pk), "blog", scene.blog.pk, True),
    ]

    with pytest.raises(Killed), before("fill_user", die):
        services.set_many(batch)
    scene.assert_live()

    assert [(each.changed, each.count) for each in services.set_many(batch)] == [
        (True, 0),
        (True, 1),
    ]


def test_a_clock_that_goes_back_leaves_changed_keys_dirty(redis, scene):
    user = scene.users[0]
    sync()
    set_clock_back(scene.shard)
    scene.like(user)
    sync()
    assert redis.ttl(scene.shard.likes + str(user.pk)) > 0
    scene.unlike(user)
    scene.drain_until("release")
    scene.like(user)
    Loop(scene.shard, seal=False).drain()
    assert redis.ttl(scene.shard.likes + str(user.pk)) == -1
    scene.assert_settles()


def test_a_like_that_races_its_own_import_counts_once_by_the_next_sync(scene):
    user = scene.users[0]
    scene.assert_live()
    slices.queue(scene.shard, [Record.imported(scene.item, str(user.pk), 1_600_000_000_000)])
    with before("release", lambda: scene.like(user)):
        scene.drain()
    scene.assert_settles()


def test_a_pending_change_outlives_the_eviction_of_every_clean_key(redis, scene):
    scene.fill_a_slice()
    for key in redis.scan_iter():
        if redis.ttl(key) > 0:
            redis.delete(key)
    scene.assert_live()


def test_a_change_is_stamped_after_the_last_seal_whatever_the_clock_says(redis, scene):
    user = scene.users[0]
    scene.like(user)
    set_clock_back(scene.shard)
    scene.drain_until("release")
    scene.unlike(user)
    Loop(scene.shard, seal=False).drain()
    assert redis.ttl(scene.shard.likes + str(user.pk)) == -1
    scene.assert_settles()


def test_forgetting_is_refused_under_an_earlier_closing_id(redis, scene):
    sync()
    close(scene)
    earlier = redis.hget(scene.shard.meta, "closed").decode()
    sync()
    close(scene)
    slices.forget_and_reopen(scene.shard, earlier)
    assert slices.backlogs([scene.shard])[0].closed


@pytest.mark.parametrize("sealed", [False, True])
def test_forgetting_is_refused_while_a_change_is_pending(redis, scene, sealed):
    scene.fill_a_slice()
    if sealed:
        scene.drain_until("read_slice")
    close(scene)
    slices.forget_and_reopen(scene.shard, redis.hget(scene.shard.meta, "closed").decode())
    assert slices.backlogs([scene.shard])[0].closed
    assert redis.get(scene.shard.count + scene.item) == b"5"
    scene.assert_settles()


def test_a_pending_like_of_a_deleted_item_is_never_stored(scene):
    scene.like(scene.users[0])
    scene.blog.delete()
    scene.drain()
    assert not Thumb.objects.exists()
