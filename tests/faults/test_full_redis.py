"""Writes stop before Redis is full, so that beat and worker can still drain it."""

from itertools import count

import pytest
from django.core.management import call_command
from django.utils import timezone

from tests.faults.interrupts import before, elsewhere
from tests.likes import sync
from tests.transfer import csv_of, run_import
from thumbs import registry, selectors, services
from thumbs.errors import BacklogFull, Unavailable
from thumbs.models import SyncCursor, Thumb

each_policy = pytest.mark.parametrize("policy", ["noeviction", "volatile-lru"])


@pytest.fixture
def client(own_redis):
    registry.register_external("clip")
    sync()
    with own_redis.connect() as client:
        yield client
    registry.unregister("clip")


def limit_memory(client, policy, *, spare):
    client.config_set("maxmemory-policy", policy)
    client.config_set("maxmemory", client.info("memory")["used_memory"] + spare)


def like_until_refused(batches):
    """Give the number of likes that were acknowledged."""
    acknowledged = 0
    with pytest.raises(Unavailable):  # noqa: PT012
        for batch in batches:
            acknowledged += sum(each.changed for each in services.set_many(batch))
    return acknowledged


def assert_the_broker_has_room(client):
    assert client.lpush("queue", "x" * 100_000) == client.lpush("queue", "x") - 1


def test_a_full_backlog_refuses_writes_until_it_drains(scene, settings):
    settings.THUMBS_MAX_BACKLOG = 3
    scene.like(*scene.users[:2])
    scene.drain_until("read_slice")
    scene.like(scene.users[2])
    with pytest.raises(BacklogFull):
        scene.like(scene.users[3])
    scene.assert_live()
    sync()
    scene.like(scene.users[3])
    scene.assert_settles()


@each_policy
@pytest.mark.parametrize("shards", [1, 12])
def test_likes_stop_short_of_maxmemory(client, alice, policy, shards, settings):
    SyncCursor.objects.all().delete()
    settings.THUMBS_SHARDS = shards
    limit_memory(client, policy, spare=3_000_000)
    acknowledged = like_until_refused(
        [(str(alice.pk), "clip", f"{n}-{i}", True) for i in range(100)] for n in count()
    )
    assert_the_broker_has_room(client)
    sync()
    # Shards that still had room took their part of the refused batch.
    refused = Thumb.objects.filter(item_id__startswith=f"{acknowledged // 100}-")
    assert Thumb.objects.count() - refused.count() == acknowledged > 0
    assert refused.count() <= (0 if shards == 1 else 99)


@each_policy
def test_a_redis_that_others_have_filled_still_drains(client, scene, policy):
    scene.fill_a_slice()
    client.config_set("maxmemory-policy", policy)
    client.config_set("maxmemory", 1)
    with pytest.raises(Unavailable):
        scene.like(scene.users[7])
    assert selectors.state(scene.users[1], "blog", scene.blog.pk).liked
    sync()
    assert scene.stored() == scene.likers
    client.config_set("maxmemory", 0)
    scene.assert_settles()


def test_users_with_many_likes_stop_short_of_maxmemory(client, make_user):
    users, now = [make_user() for _ in range(40)], timezone.now()
    Thumb.objects.bulk_create(
        Thumb(user=user, item_type="clip", item_id=f"{n:040}", liked_at=now)
        for user in users
        for n in range(500)
    )
    limit_memory(client, "volatile-lru", spare=1_500_000)
    like_until_refused([(str(user.pk), "clip", "new", True)] for user in users)
    assert_the_broker_has_room(client)


def test_reads_and_the_sync_go_on_when_the_cache_has_filled_redis(client, alice):
    limit_memory(client, "noeviction", spare=1_500_000)
    services.like(alice, "clip", "new")
    for page in range(60):
        states = selectors.states(alice, "clip", [f"{page}-{n:050}" for n in range(250)])
        assert len(states) == 250
    sync()
    assert Thumb.objects.get().item_id == "new"


@pytest.mark.parametrize("bound", ["records", "memory"])
def test_batches_stop_first_and_leave_room_for_single_likes(client, alice, bob, settings, bound):
    if bound == "records":
        settings.THUMBS_MAX_BACKLOG = 1000
    else:
        limit_memory(client, "volatile-lru", spare=3_000_000)
    like_until_refused(
        [(str(alice.pk), "clip", f"{n}-{i}", True) for i in range(100)] for n in count()
    )
    assert services.like(bob, "clip", "single").changed


def test_an_import_leaves_room_for_single_likes(client, alice, bob, tmp_path):
    limit_memory(client, "volatile-lru", spare=3_000_000)
    rows = csv_of(*[(alice.pk, "clip", n) for n in range(3000)])
    with before("read_slice", lambda: elsewhere(lambda: services.like(bob, "clip", "single"))):
        assert not run_import(tmp_path, rows).failed
    sync()
    assert Thumb.objects.count() == 3001


def test_logins_are_limited_while_redis_is_full(client, api, settings):
    settings.LOGIN_RATE = "3/hour"
    client.config_set("maxmemory", 1)
    guess = {"username": "nobody", "password": "a guess"}
    assert [api().post("/tokens", json=guess).status_code for _ in range(4)] == [401] * 3 + [429]


def test_a_redis_that_forbids_info_takes_likes_and_heals(client, scene):
    client.execute_command("ACL", "SETUSER", "default", "-info")
    scene.fill_a_slice()
    call_command("rebuild_thumbs", verbosity=0)
    scene.assert_settles()
