"""Redis loses its data or goes back in time. Nothing stored is undone or counted twice."""

from contextlib import suppress

import pytest

from tests.faults.interrupts import (
    before,
    elsewhere,
    set_clock_back,
    snapshot,
)
from tests.faults.scene import each_point_of_a_heal, each_point_of_a_sync
from tests.likes import live_count, sync
from thumbs import selectors, services
from thumbs.errors import RedisUnavailable
from thumbs.models import Rebuild, SyncCursor
from thumbs.redis import keys, slices
from thumbs.redis.client.connection import ownership, send, transport
from thumbs.sync import runs
from thumbs.sync.loop import Loop
from thumbs.values.records import Record
from thumbs.values.tallies import Tally
from users import tokens

IMPORTED_MS = 1_600_000_000_000


def go_back_past_stored_changes(redis, scene):
    """Bring back a sealed slice and an open one, all of whose changes were since reversed."""
    redis.mset({f"other:{n}": "" for n in range(40)})  # So that SCAN takes several pages anywhere.
    scene.fill_a_slice()
    scene.drain_until("read_slice")
    scene.like(scene.users[6])
    roll_back = snapshot(redis)
    sync()
    scene.like(scene.users[0])
    scene.unlike(*scene.users[1:7])
    sync()
    roll_back()
    return roll_back


def test_a_like_from_before_a_stored_unlike_does_not_come_back(redis, scene):
    scene.like(scene.users[0])
    roll_back = snapshot(redis)
    sync()
    scene.unlike(scene.users[0])
    sync()
    roll_back()
    scene.assert_settles()
    assert Rebuild.objects.get(shard=scene.shard.number).cause == Rebuild.Cause.MISMATCH


@each_point_of_a_sync
def test_a_snapshot_from_any_moment_undoes_nothing(redis, scene, call, skip):
    scene.fill_a_slice()
    scene.drain_until(call, skip)
    roll_back = snapshot(redis)
    sync()
    scene.like(scene.users[0])
    scene.unlike(*scene.users[1:4])
    sync()
    roll_back()
    scene.like(scene.users[7])  # Made before the heal, and kept by it.
    scene.assert_settles()


@each_point_of_a_sync
def test_a_snapshot_of_the_last_slice_loses_nothing(redis, scene, call, skip):
    scene.fill_a_slice()
    scene.drain_until(call, skip)
    roll_back = snapshot(redis)
    sync()
    roll_back()
    scene.assert_settles()


@each_point_of_a_sync
@pytest.mark.parametrize("fault", ["wipe", "rollback"])
def test_a_fault_under_a_running_worker_keeps_what_is_stored(redis, scene, fault, call, skip):
    scene.fill_a_slice()
    strike = snapshot(redis) if fault == "rollback" else redis.flushall
    stored = []

    def fail():
        stored.append(scene.stored())
        strike()

    with before(call, fail, skip=skip):
        scene.drain()
    sync()
    for user in scene.users:
        assert (user in scene.stored()) in {user in stored[0], user in scene.likers}
    scene.likers = scene.stored()
    scene.assert_settles()


@each_point_of_a_heal
def test_a_killed_healer_is_replaced(redis, scene, call, skip):
    go_back_past_stored_changes(redis, scene)
    scene.like(scene.users[7])
    scene.drain_until(call, skip)
    scene.assert_settles()


@each_point_of_a_heal
def test_a_second_rollback_during_the_heal(redis, scene, call, skip):
    roll_back = go_back_past_stored_changes(redis, scene)
    with before(call, roll_back, skip=skip):
        scene.drain()
    scene.assert_settles()


@each_point_of_a_heal
@pytest.mark.parametrize("stored_since", [False, True])
def test_a_snapshot_of_a_half_healed_shard(redis, scene, stored_since, call, skip):
    go_back_past_stored_changes(redis, scene)
    scene.drain_until(call, skip)
    roll_back = snapshot(redis)
    sync()
    if stored_since:
        scene.unlike(scene.users[0])
        sync()
    roll_back()
    scene.assert_settles()


def test_a_rollback_between_two_pages_of_forgetting_skips_no_key(redis, scene):
    go_back_past_stored_changes(redis, scene)
    scene.drain_until("SCAN")
    with before("SCAN", snapshot(redis), skip=1):
        scene.drain()
    assert redis.keys(f"{scene.shard.cached}*") == []
    scene.assert_settles()


def test_a_rollback_between_a_scan_and_its_page_skips_no_key(redis, scene, monkeypatch):
    go_back_past_stored_changes(redis, scene)
    scene.drain_until("SCAN")
    roll_back = snapshot(redis)
    scene.drain_until("SCAN", 1)
    monkeypatch.setattr(slices, "SCAN_SIZE", 1000)
    scan = slices.scan

    def scan_then_roll_back(*args):
        monkeypatch.setattr(slices, "scan", scan)
        page = scan(*args)
        roll_back()
        return page

    monkeypatch.setattr(slices, "scan", scan_then_roll_back)
    scene.drain()
    assert redis.keys(f"{scene.shard.cached}*") == []


@pytest.mark.parametrize("info", ["+info", "-info"])
def test_a_restart_between_two_pages_of_forgetting_skips_no_key(
    own_redis, scene, monkeypatch, info
):
    own_redis.options["user"] = f"default on nopass ~* &* +@all {info}"
    own_redis.start()
    transport.cache_clear()
    ownership.cache_clear()
    monkeypatch.setattr(slices, "SCAN_SIZE", 100)
    sync()
    selectors.states(scene.users[0], "blog", range(1000))

    def restart():
        own_redis.kill()
        own_redis.start()
        with suppress(RedisUnavailable):  # As a long pause does, this renews the connection.
            send(("PING",))

    with before("SCAN", restart, skip=1):
        runs.rebuild(scene.shard)
    with own_redis.connect() as client:
        assert len(client.keys(f"{scene.shard.cached}*")) == 0


def test_the_fresh_id_is_committed_before_redis_hears_of_it(redis, scene):
    go_back_past_stored_changes(redis, scene)
    cursor = SyncCursor.objects.filter(shard=scene.shard.number)
    old, committed = cursor.get().slice_id, []
    with before("close", lambda: committed.append(elsewhere(cursor.get).slice_id)):
        Loop(scene.shard).turn()
    assert committed == [slices.backlogs([scene.shard])[0].mark] != [old]


def test_a_snapshot_from_before_a_wipe_is_not_taken_for_the_present(redis, scene):
    user = scene.users[0]
    scene.like(user)
    sync()
    scene.assert_live()
    roll_back = snapshot(redis)
    redis.flushall()
    sync()
    roll_back()
    scene.assert_settles()
    causes = Rebuild.objects.filter(shard=scene.shard.number).order_by("pk")
    assert [each.cause for each in causes] == [Rebuild.Cause.WIPED, Rebuild.Cause.MISMATCH]


def test_a_healer_that_wakes_after_another_closes_nothing(redis, scene):
    go_back_past_stored_changes(redis, scene)

    def other_healer():
        sync()
        scene.like(*scene.users[1:6])
        scene.drain_until("seal", 1)  # Half applied: a new floor would drop the other half.

    with before("close", lambda: elsewhere(other_healer)):
        scene.drain()
    scene.assert_settles()


def test_two_healers_that_overtake_each_other(redis, scene):
    go_back_past_stored_changes(redis, scene)
    scene.like(scene.users[7])
    with before("close", lambda: elsewhere(lambda: scene.drain_until("close"))):
        scene.drain()
    scene.assert_settles()


def test_a_release_from_before_the_rollback_cannot_touch_the_heal(redis, scene):
    scene.fill_a_slice()
    scene.drain_until("release")
    old_id, roll_back = redis.hget(scene.shard.meta, "sealed").decode(), snapshot(redis)
    sync()
    scene.unlike(scene.users[1])
    sync()
    roll_back()
    Loop(scene.shard).turn()
    mark = slices.backlogs([scene.shard])[0].mark

    record = (scene.item, str(scene.users[1].pk), IMPORTED_MS, "")
    slices.release(
        scene.shard, old_id, range(1), {0: record}, {scene.item: Tally(5)}, {}, most_likes=10
    )

    assert slices.backlogs([scene.shard])[0].mark == mark
    scene.assert_settles()


def test_a_snapshot_from_before_the_heal_cannot_pass_for_its_slice(redis, scene):
    roll_back = go_back_past_stored_changes(redis, scene)
    scene.drain_until("seal", 2)  # The cursor now names the sealed slice.
    roll_back()
    scene.assert_settles()


def test_a_restored_cursor_does_not_page_through_a_half_released_slice(scene):
    scene.fill_a_slice()
    scene.drain_until("release", 1)
    cursor = SyncCursor.objects.filter(shard=scene.shard.number)
    cursor.update(position=2, done=False)
    sync()
    assert Rebuild.objects.filter(shard=scene.shard.number).count() == 1
    scene.assert_settles()


def test_a_server_with_a_slow_clock_takes_over(redis, scene):
    first, second = scene.users[:2]
    sync()
    set_clock_back(scene.shard)
    scene.like(first)
    old = snapshot(redis)
    sync()
    redis.flushall()
    scene.like(second)
    scene.unlike(first)
    pending = snapshot(redis)
    scene.assert_settles()
    scene.unlike(second)
    sync()
    for roll_back in (old, pending):
        roll_back()
        scene.assert_settles()


def test_a_like_made_on_a_slow_clock_outlives_the_next_heal(redis, scene):
    sync()
    set_clock_back(scene.shard)
    scene.like(scene.users[0])
    sync()
    redis.flushall()
    scene.like(scene.users[1])
    roll_back = snapshot(redis)
    redis.flushall()
    sync()
    roll_back()
    scene.assert_settles()


def test_stale_counts_stay_above_zero(redis, scene):
    user = scene.users[0]
    assert live_count(scene.blog.pk) == 0
    roll_back = snapshot(redis)
    scene.like(user)
    sync()
    roll_back()
    assert services.unlike(user, "blog", scene.blog.pk).count == live_count(scene.blog.pk) == 0
    scene.likers.clear()
    scene.assert_settles()


def test_a_deleted_user_and_item_stay_deleted(redis, scene, make_blog):
    other, user = make_blog(), scene.users.pop()
    services.like(scene.users[0], "blog", other.pk)
    services.like(user, "blog", scene.blog.pk)
    roll_back, other_id = snapshot(redis), other.pk
    other.delete()
    user.delete()
    sync()
    roll_back()
    scene.assert_settles()
    assert selectors.states(scene.users[0], "blog", [other_id]) == []


def test_an_import_outlives_a_wipe(redis, scene):
    sync()
    with before("read_slice", redis.flushall):
        runs.store(scene.shard, [Record.imported(scene.item, str(scene.users[0].pk), IMPORTED_MS)])
    assert scene.stored() == {scene.users[0]}


def test_an_import_outlives_a_heal_that_had_begun(redis, scene):
    go_back_past_stored_changes(redis, scene)
    scene.drain_until("close")
    cursor = SyncCursor.objects.get(shard=scene.shard.number)
    seen = slices.backlogs([scene.shard])[0].mark

    def wake_the_healer():
        slices.close(scene.shard, cursor.slice_id, seen_mark=seen, floor=cursor.latest_seal)

    with before("seal", wake_the_healer):
        runs.store(scene.shard, [Record.imported(scene.item, str(scene.users[7].pk), IMPORTED_MS)])
    assert scene.users[7] in scene.stored()


def test_a_snapshot_revives_a_revoked_token_for_a_minute_at_most(redis, api, alice, blog):
    secret, _ = tokens.issue(alice)
    client, url = api(Authorization=f"Bearer {secret}"), f"/thumbs/blog/{blog.pk}"
    (key,) = keys.tickets([tokens.digest(secret)])
    assert client.put(url).status_code == 200
    roll_back = snapshot(redis)
    alice.is_active = False
    alice.save()
    assert client.delete(url).status_code == 401

    roll_back()
    redis.pexpire(key, 30_000, lt=True)
    assert client.put(url).status_code == 200
    assert 0 < redis.pttl(key) <= 30_000  # Use does not prolong it.
    roll_back()
    assert 0 < redis.ttl(key) <= 60
    redis.delete(key)
    assert client.delete(url).status_code == 401


def test_a_wipe_does_not_revive_a_revoked_token(redis, api, alice, blog):
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    assert client.put(url).status_code == 200
    alice.is_active = False
    alice.save()
    redis.flushall()
    assert client.delete(url).status_code == 401
