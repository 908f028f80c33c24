import signal
from collections import Counter
from unittest.mock import patch

import httpx
import pytest

from tests.likes import assert_settled, stored_count, sync
from tests.scale_out.stores import LostChanges, Traffic, persist, shard_of_blog, use
from thumbs import selectors, services
from thumbs.errors import OutcomeUnknown, RedisUnavailable
from thumbs.redis import slices
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.node import Node
from thumbs.redis.keys import limit, shards
from thumbs.sync import runs
from thumbsite.dev.app import BEAT, WORKER, Web
from thumbsite.dev.process import Process, free_port
from thumbsite.dev.topologies import Cluster, ask
from thumbsite.dev.waiting import wait_for
from users import tokens

slow = pytest.mark.scale_out


def home(cluster, shard):
    return cluster.primary(cluster.slot_of(shard.meta))


def another(cluster, node):
    return next(each for each in cluster.nodes if each is not node)


def move(cluster, shard, between=None):
    target = another(cluster, home(cluster, shard))
    cluster.migrate(cluster.slot_of(shard.meta), target, between=between)


def test_likes_spread_over_a_cluster_and_a_read_is_one_round_trip_per_node(
    cluster, api, alice, blogs
):
    client = api(alice)
    for blog in blogs:
        assert client.put(f"/thumbs/blog/{blog.pk}").json()["count"] == 1
    assert list(Counter(home(cluster, shard) for shard in shards()).values()) == [4, 4, 4]
    ids = [blog.pk for blog in blogs]
    selectors.states(alice, "blog", ids)

    steps = []

    def noting(step):
        return lambda *args: steps.append(step.__name__) or step(*args)

    with patch.multiple(Node, send=noting(Node.send), receive=noting(Node.receive)):
        states = selectors.states(alice, "blog", ids)

    assert steps == ["send"] * 3 + ["receive"] * 3
    assert [(state.liked, state.count, state.live) for state in states] == [(True, 1, True)] * 24
    sync()
    for blog in blogs:
        assert_settled(blog, alice)


@slow
def test_migrations_under_load_lose_nothing(cluster, blogs):
    with Traffic(blogs).flowing() as traffic:
        for blog in blogs[:6]:
            move(cluster, shard_of_blog(blog))
            traffic.flow()


@slow
def test_a_moving_slot_refuses_writes_and_serves_single_keys(cluster, alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    shard = shard_of_blog(blog)
    keys = [f"{shard.limits}{n}" for n in range(15)]
    send_many([("SET", key, "a") for key in keys])
    rounds = []

    def meanwhile():
        rounds.append(True)
        with pytest.raises(RedisUnavailable):
            services.like(bob, "blog", blog.pk)
        assert selectors.state(bob, "blog", blog.pk).liked is False
        for key in keys:  # Some have moved, and some have not.
            length = len(rounds) + 1
            assert send_many([("APPEND", key, "a"), ("GET", key)]) == [length, "a" * length]

    move(cluster, shard, between=meanwhile)

    assert len(rounds) > 1
    assert services.like(bob, "blog", blog.pk).count == 2
    sync()
    assert_settled(blog, alice, bob)


@slow
def test_a_scan_never_sees_part_of_a_slot(cluster):
    shard = shards()[0]
    keys = {f"{shard.count}blog:{n}" for n in range(25)}
    send_many([("SET", key, 1) for key in keys])

    def refused():
        with pytest.raises(RedisUnavailable):
            slices.scan(shard, shard.cached, "0")

    move(cluster, shard, between=refused)
    move(cluster, shard)  # Behind the back of this process.

    assert set(slices.scan(shard, shard.cached, "0")[1]) == keys


@slow
def test_a_slot_that_moves_between_two_pages_is_forgotten_whole(cluster, monkeypatch):
    shard = shards()[0]
    runs.sync(shard)
    send_many([("SET", f"{shard.count}blog:{n}", 1) for n in range(200)])
    monkeypatch.setattr(slices, "SCAN_SIZE", 10)
    scan, pages = slices.scan, []

    def scan_and_move(*args):
        pages.append(True)
        if len(pages) == 8:
            move(cluster, shard)
        return scan(*args)

    monkeypatch.setattr(slices, "scan", scan_and_move)
    runs.rebuild(shard)

    assert len(pages) > 8
    assert not slices.backlogs([shard])[0].closed
    assert ask(home(cluster, shard), "KEYS", f"{shard.count}blog:*") == []


@slow
def test_a_script_that_a_migration_cuts_short_is_an_outage(cluster, alice, blog):
    services.like(alice, "blog", blog.pk)
    shard = shard_of_blog(blog)
    source = home(cluster, shard)
    target_id = ask(another(cluster, source), "CLUSTER", "MYID")
    ask(source, "CLUSTER", "SETSLOT", cluster.slot_of(shard.meta), "MIGRATING", target_id)

    blog.delete()  # Its script deletes a key, and then may not touch it.

    ask(source, "CLUSTER", "SETSLOT", cluster.slot_of(shard.meta), "STABLE")
    sync()
    assert selectors.history(alice).results == []


@slow
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_failed_primary_is_replaced(replicated_cluster, settings, alice, bob, blogs, fault):
    cluster = replicated_cluster
    for blog in blogs:
        services.like(alice, "blog", blog.pk)
    home(cluster, shard_of_blog(blogs[0])).send_signal(fault)

    def unconfirmed():
        with pytest.raises(OutcomeUnknown):  # The new primary has no replica yet.
            services.like(bob, "blog", blogs[0].pk)

    persist(unconfirmed)
    settings.THUMBS_MIN_REPLICAS = 0
    assert services.like(bob, "blog", blogs[0].pk).count == 2
    persist(sync)
    assert_settled(blogs[0], alice, bob)
    for blog in blogs[1:]:
        assert_settled(blog, alice)


@slow
def test_a_failover_under_load_loses_nothing(replicated_cluster, blogs):
    with Traffic(blogs).flowing() as traffic:
        traffic.fail_over(replicated_cluster)


@slow
def test_the_same_failover_loses_changes_with_the_wait_off(replicated_cluster, settings, blogs):
    settings.THUMBS_MIN_REPLICAS = 0
    with pytest.raises(LostChanges), Traffic(blogs).flowing() as traffic:
        traffic.fail_over(replicated_cluster)


@slow
def test_a_dead_node_fails_only_its_own_shards(cluster, api, alice, blogs):
    sync()
    client = api(alice)
    homes = {blog: home(cluster, shard_of_blog(blog)) for blog in blogs}
    dead = cluster.kill_primary(cluster.slot_of(limit("user", str(alice.pk))))

    for blog in blogs:
        answer = client.put(f"/thumbs/blog/{blog.pk}")
        assert answer.status_code == (503 if homes[blog] is dead else 200)
    assert dead in homes.values()


@slow
def test_a_command_that_may_have_run_is_not_sent_again(cluster):
    send(("SET", "counter", 0))
    node = cluster.primary(cluster.slot_of("counter"))
    receive = Node.receive

    def lose_the_reply(self, flight):
        flight[0].read_response()
        ask(node, "CLIENT", "KILL", "TYPE", "normal")
        return receive(self, flight)

    with (
        patch("thumbs.redis.client.cluster.Cluster._refresh"),
        patch.object(Node, "receive", lose_the_reply),
        pytest.raises(RedisUnavailable),
    ):
        send(("INCR", "counter"))

    assert send(("GET", "counter")) == "1"


@slow
def test_a_process_that_starts_before_the_cluster_recovers(settings, tmp_path, api, alice, blog):
    cluster = Cluster(tmp_path, durable=False)
    use(settings, cluster.url, THUMBS_MIN_REPLICAS=0)
    client, path = api(alice), f"/thumbs/blog/{blog.pk}"

    assert client.put(path).json()["code"] == "redis_unavailable"
    assert client.get(path).json()["live"] is False
    with cluster:
        assert client.put(path).json()["changed"] is True


@slow
def test_the_real_processes_need_only_the_url(
    cluster, child_env, redis_server, tmp_path, alice, blogs
):
    env = {
        **child_env,
        "REDIS_URL": cluster.url,
        "THUMBS_MIN_REPLICAS": "0",
        "CELERY_BROKER_URL": f"redis+socket://{redis_server.socket}",
    }
    headers = {"Authorization": f"Bearer {tokens.issue(alice)[0]}"}
    with (
        Web(tmp_path, port=free_port(), env=env) as web,
        Process("worker", tmp_path, WORKER, env=env),
        Process("beat", tmp_path, BEAT, env=env),
        httpx.Client(base_url=f"{web.url}/api/v1", headers=headers) as client,
    ):
        for blog in blogs:
            assert client.put(f"/thumbs/blog/{blog.pk}").json()["changed"]
        wait_for(lambda: all(stored_count(blog.pk) for blog in blogs))
