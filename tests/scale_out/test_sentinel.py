import signal
from contextlib import contextmanager

import pytest

from tests.likes import assert_settled, stored_count, sync
from tests.scale_out.stores import LostChanges, Traffic, persist, syncs_by
from thumbs import services
from thumbs.errors import OutcomeUnknown, RedisUnavailable
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.script import Script
from thumbs.redis.keys import shards
from thumbsite.dev.app import BEAT, WORKER
from thumbsite.dev.process import Process
from thumbsite.dev.topologies import ask
from thumbsite.dev.waiting import wait_for

slow = pytest.mark.scale_out


@contextmanager
def frozen(servers):
    for server in servers:
        server.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for server in servers:
            server.send_signal(signal.SIGCONT)


def test_a_like_waits_for_a_replica_and_outlives_a_failover(sentinels, api, alice, bob, blog):
    client, path = api(alice), f"/thumbs/blog/{blog.pk}"
    client.delete(path)
    with frozen(sentinels.replicas_of(sentinels.primary())):
        answers = [client.put(path), client.put(path)]  # The second is a repeat.
    assert [(each.status_code, each.json()["code"]) for each in answers] == [
        (503, "outcome_unknown")
    ] * 2
    assert persist(services.like, alice, "blog", blog.pk).changed is False

    sentinels.kill_primary()

    assert persist(services.like, bob, "blog", blog.pk).count == 2
    sync()
    assert_settled(blog, alice, bob)


@slow
def test_a_shortfall_hides_no_error(sentinels):
    primary, key = sentinels.primary(), f"{shards()[0].count}blog:1"
    with frozen(sentinels.replicas_of(primary)):
        with pytest.raises(OutcomeUnknown):
            send_many(
                [("SET", "other", 1), Script("mark_created")((key, f"{key}:recent"), (60,))],
                replicas=1,
            )
        assert send(("GET", key)) == "?"  # The server had never seen that script.

        ask(primary, "CONFIG", "SET", "maxmemory", 1)
        with pytest.raises(RedisUnavailable):
            send_many([("GET", "other"), ("SET", "other", 2)], replicas=1)


@slow
def test_with_no_replica_left_writes_need_the_wait_turned_off(sentinels, settings, alice, blog):
    for replica in sentinels.replicas_of(sentinels.primary()):
        replica.kill()
    with pytest.raises(OutcomeUnknown):
        services.like(alice, "blog", blog.pk)

    settings.THUMBS_MIN_REPLICAS = 0

    assert services.like(alice, "blog", blog.pk).count == 1


@slow
def test_a_silent_sentinel_is_passed_over(sentinels, alice, blog):
    with frozen(sentinels.sentinels[:1]):
        assert services.like(alice, "blog", blog.pk).changed


@slow
def test_a_failover_under_load_loses_nothing(sentinels, blogs):
    with Traffic(blogs).flowing() as traffic:
        traffic.fail_over(sentinels)


@slow
def test_the_same_failover_loses_changes_with_the_wait_off(sentinels, settings, blogs):
    settings.THUMBS_MIN_REPLICAS = 0
    with pytest.raises(LostChanges), Traffic(blogs).flowing() as traffic:
        traffic.fail_over(sentinels)


@slow
def test_the_worker_and_beat_follow_a_failover(sentinels, child_env, tmp_path, alice, bob, blog):
    env = {**child_env, "REDIS_URL": sentinels.url}
    with (
        Process("worker", tmp_path, [*WORKER, "--loglevel=INFO"], env=env) as worker,
        Process("beat", tmp_path, BEAT, env=env),
    ):
        services.like(alice, "blog", blog.pk)
        wait_for(lambda: syncs_by(worker))

        sentinels.kill_primary()
        persist(services.like, bob, "blog", blog.pk)
        before = syncs_by(worker)

        wait_for(lambda: stored_count(blog.pk) == 2 and syncs_by(worker) > before)
