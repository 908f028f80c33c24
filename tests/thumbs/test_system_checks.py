"""Settings and servers that could lose a like are refused at start."""

import pytest
from django.core.checks import run_checks
from django.db import connection, models

from blogs.models import Blog
from tests.downtime import mysql_down, redis_at, redis_down
from tests.likes import sync
from thumbs.conf import conf
from thumbs.redis import server
from thumbsite.dev.servers import Redis
from thumbsite.dev.topologies import free_ports

DJANGO_REDIS = "django_redis.cache.RedisCache"
BUILT_IN = "django.core.cache.backends.redis.RedisCache"


def found(tag="thumbs"):
    messages = run_checks(tags=[tag], include_deployment_checks=True)
    return sorted(message.id.removeprefix("thumbs.") for message in messages)


def test_the_defaults_pass():
    assert (found(), found("thumbs_servers")) == ([], ["I031"])


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("THUMBS_USER_RATE", "fast", "E001"),
        ("THUMBS_IP_RATE", 100, "E001"),
        pytest.param("THUMBS_SHARDS", 0, "E002", marks=pytest.mark.with_redis),
        pytest.param("THUMBS_SHARDS", "4", "E002", marks=pytest.mark.with_redis),
        ("THUMBS_NUM_PROXIES", -1, "E002"),
        ("THUMBS_MAX_BACKLOG", 0, "E002"),
        ("THUMBS_EXTERNAL_TYPES", "video", "E003"),
        ("THUMBS_PUBLIC_TYPES", ["video"], "E004"),
        ("THUMBS_STREAM_URL", "nonsense", "E103"),
        ("THUMBS_ACCEPT_LOSS", "false", "E005"),
        ("USE_TZ", False, "E012"),
        ("THUMBS_CACHE", "absent", "E020"),
        ("THUMBS_CACHE", "default", "E020"),
        pytest.param("SESSION_CACHE_ALIAS", "thumbs", "E021", marks=pytest.mark.with_redis),
    ],
)
def test_a_bad_setting(settings, name, value, error):
    setattr(settings, name, value)
    assert found() == [error]


@pytest.mark.database("mysql", "postgres")
def test_a_wrong_database(monkeypatch):
    repeatable = {"mysql": "repeatable read", "postgresql": 3}[connection.vendor]
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "isolation_level", repeatable)
    assert found() == ["E011"]
    monkeypatch.setattr(connection, "vendor", "oracle")
    assert found() == ["E010"]


@pytest.mark.database("sqlite")
def test_redis_in_front_of_sqlite(settings):
    settings.THUMBS_CACHE = "thumbs"
    assert found() == ["E013"]


def test_a_cascade_in_the_database(monkeypatch):
    cascade = getattr(models, "DB_CASCADE", object())  # Since Django 6.1.
    monkeypatch.setattr(models, "DB_CASCADE", cascade, raising=False)
    assert found() == []
    monkeypatch.setattr(Blog._meta.get_field("author").remote_field, "on_delete", cascade)
    assert found() == ["E014"]


def test_the_default_cache_will_not_do(settings):
    settings.CACHES = {"default": settings.CACHES["thumbs"]}
    settings.THUMBS_CACHE = "default"
    assert found() == ["E021"]


@pytest.mark.parametrize("backend", [DJANGO_REDIS, BUILT_IN])
@pytest.mark.parametrize(
    ("own", "other", "errors"),
    [
        ("redis://localhost", "redis://:secret@127.0.0.1:6379/0", ["E023"]),
        ("redis://Cache.invalid/2", "rediss://cache.invalid:6379?db=2", ["E023"]),
        ("redis://a.invalid/1", ["redis://b.invalid/1", "redis://a.invalid/1"], ["E023"]),
        ("unix:///a/socket", "unix:///a/socket?db=0", ["E023"]),
        ("unix:///a/socket", "unix:///a/socket?db=1", []),
        ("redis://a.invalid/1", "redis://a.invalid/2", []),
        ("redis://a.invalid/1", "redis://a.invalid:6380/1", []),
        ("a.invalid:6379", "redis://a.invalid/1", ["E022"]),
        ("redis://a.invalid:port", "redis://a.invalid/1", ["E022"]),
    ],
)
@pytest.mark.with_redis
def test_a_redis_database_shared_with_another_cache(settings, backend, own, other, errors):
    settings.CACHES = {
        "default": {"BACKEND": backend, "LOCATION": other},
        "thumbs": {"BACKEND": DJANGO_REDIS, "LOCATION": own},
    }
    assert found() == errors


@pytest.mark.parametrize(
    ("options", "messages"),
    [
        ({"maxmemory-policy": "noeviction", "maxmemory": "100mb"}, ["I031", "W034"]),
        ({"maxmemory-policy": "noeviction"}, ["I031"]),
        ({"rename-command": 'INFO ""'}, ["I031"]),
        ({"user": "default on nopass ~* +@all -info"}, ["I031"]),
    ],
)
@pytest.mark.with_redis
def test_eviction_policies(tmp_path, options, messages):
    with Redis(tmp_path, options=options) as redis, redis_at(redis.url):
        assert found("thumbs_servers") == messages


@pytest.mark.with_redis
def test_a_cluster_that_is_down_only_warns(tmp_path):
    port, bus_port = free_ports(2)
    options = {"cluster-enabled": "yes", "cluster-port": str(bus_port)}
    with (
        Redis(tmp_path, port=port, options=options) as redis,
        redis_at(redis.url.replace("redis:", "redis+cluster:").removesuffix("/0")),
    ):
        assert found("thumbs_servers") == ["W030"]


@pytest.mark.with_redis
def test_a_redis_that_is_too_old(monkeypatch):
    old = server.setups()[0]._replace(version="6.2.14")
    monkeypatch.setattr(server, "setups", lambda: [old])
    assert found("thumbs_servers") == ["E035", "I031"]


@pytest.mark.with_redis
def test_another_shard_count_than_the_stored_one(settings):
    sync()
    settings.THUMBS_SHARDS = conf().shards + 1
    assert found("thumbs_servers") == ["E040", "I031"]


@pytest.mark.with_redis
def test_servers_that_are_down_or_new_only_warn(monkeypatch):
    with redis_down(), mysql_down():
        assert found("thumbs_servers") == ["W030", "W041"]
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "NAME", "thumbsite")  # It has no tables.
        messages = found("thumbs_servers")
        connection.close()
    assert messages == ["I031", "W042"]
