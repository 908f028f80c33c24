"""Two databases are pointed at one Redis. It stays with the first."""

import subprocess
from contextlib import contextmanager

import pytest

from tests.databases import new_database
from tests.likes import assert_settled, sync
from tests.transfer import run
from thumbs import selectors, services
from thumbs.db import identity
from thumbs.errors import ForeignRedis
from thumbs.models import DeadLetter, SliceLog, SyncCursor, Thumb
from thumbs.redis import keys
from thumbs.redis.client.connection import ownership
from thumbsite.dev.app import BEAT, MANAGE, WORKER
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import free_port
from users import service_keys


@contextmanager
def as_database(**changes):
    """Be a new process of a database that differs from this one in its name or its installation."""
    other = identity.identity()._replace(**changes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(identity, "identity", lambda: other)
        ownership.cache_clear()
        yield
    ownership.cache_clear()


def contents(redis):
    return {key: redis.dump(key) for key in redis.keys()}  # noqa: SIM118


@pytest.fixture
def copy_env(child_env, database_server):
    """Give the environment of a copy of the database, under the name `staging`."""
    with new_database(database_server, "staging", copy=True) as url:
        yield {**child_env, "DATABASE_URL": url}


def test_a_copys_processes_stop_and_touch_nothing(redis, alice, blog, copy_env):
    services.like(alice, "blog", blog.pk)
    before = contents(redis)
    serve = [*MANAGE, "serve", f"--port={free_port()}"]
    for command in (serve, WORKER, BEAT, [*MANAGE, "sync_thumbs"], [*MANAGE, "thumb_status"]):
        ended = subprocess.run(
            command, env=copy_env, cwd=IMPORT_ROOT, capture_output=True, text=True, check=False
        )
        assert ended.returncode, command
        said = ended.stdout + ended.stderr
        assert all(word in said for word in ("test_thumbsite", "staging", "--adopt")), said
        assert "Traceback" not in said
    assert contents(redis) == before


@pytest.mark.parametrize("other", [{"name": "staging"}, {"installed": "another time"}])
@pytest.mark.parametrize("shards", [None, 3])
def test_a_stranger_can_neither_read_nor_write(redis, api, alice, blog, settings, other, shards):
    key = service_keys.create("shop")[0]
    clients = [api(alice), api(Authorization=f"Bearer {key}", **{"Thumbs-User": "u"})]
    for client in clients:
        client.put(f"/thumbs/blog/{blog.pk}")
    before = contents(redis)
    settings.THUMBS_SHARDS = shards or settings.THUMBS_SHARDS
    with as_database(**other):
        for client in clients:
            for path in (f"/thumbs/blog/{blog.pk}", f"/thumbs/blog/{blog.pk}/users"):
                assert client.get(path).json()["code"] == "foreign_redis"
            assert client.delete(f"/thumbs/blog/{blog.pk}").json()["code"] == "foreign_redis"
        for command in ("sync_thumbs", "rebuild_thumbs", "export_thumbs", "compensate_thumbs"):
            assert run(command).failed
        blog.delete()
    assert contents(redis) == before
    assert not Thumb.objects.exists()


def test_a_wiped_redis_that_another_took_is_refused_at_once(redis, alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    redis.flushall()
    redis.hset(keys.OWNER, "owner", "other@then")
    for call in (sync, lambda: services.like(bob, "blog", blog.pk)):
        with pytest.raises(ForeignRedis, match="other@then"):
            call()
    assert redis.keys() == [keys.OWNER.encode()]


def test_a_shard_that_changed_hands_is_refused_in_the_same_call(redis, alice, blog):
    services.like(alice, "blog", blog.pk)
    for shard in keys.shards():
        redis.hset(shard.meta, "owner", "other@then")
    for call in (services.unlike, selectors.state, lambda *_: sync()):
        with pytest.raises(ForeignRedis):
            call(alice, "blog", blog.pk)


@pytest.mark.parametrize("synced_here", [True, False])
def test_an_unnamed_redis_goes_to_the_database_that_synced_it(redis, alice, blog, synced_here):
    services.like(alice, "blog", blog.pk)
    redis.delete(keys.OWNER)
    for shard in keys.shards():
        redis.hdel(shard.meta, "owner")
    ownership.cache_clear()
    if synced_here:
        sync()
        assert_settled(blog, alice)
    else:
        SyncCursor.objects.all().delete()
        SliceLog.objects.all().delete()
        assert "--adopt" in run("sync_thumbs").failed
        assert not redis.exists(keys.OWNER)


def test_a_copy_that_adopts_the_redis_stores_what_waits(alice, blog):
    services.like(alice, "blog", blog.pk)
    with as_database(name="restored"):
        assert "wait in it: 1." in run("rebuild_thumbs", "--adopt").out
        assert_settled(blog, alice)
    with pytest.raises(ForeignRedis, match="restored"):
        services.unlike(alice, "blog", blog.pk)


def test_another_database_that_adopts_it_sets_aside_what_waits(alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    with as_database(installed="another time"):
        assert "dead letters" in run("rebuild_thumbs", "--adopt").out
        services.like(bob, "blog", blog.pk)
        sync()
        assert_settled(blog, bob)
    assert DeadLetter.objects.get().record.startswith(f"blog:{blog.pk}:{alice.pk} ")
