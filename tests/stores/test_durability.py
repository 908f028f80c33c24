"""Stores that can lose an answered like are refused, unless the operator accepts that."""

from io import StringIO

import pytest
from django.core.checks import run_checks
from django.core.management import CommandError, call_command

from tests.databases import configure
from tests.downtime import mysql_down, redis_at
from thumbs.errors import Unavailable
from thumbs.ops.status import pulse, status
from thumbs.selectors import states
from thumbs.services import like
from thumbsite.dev.servers import Redis
from thumbsite.dev.waiting import wait_for

NO_CONFIG = {"rename-command": 'CONFIG ""'}


SWITCHES = {  # The safe value, and the tests' usual one.
    "MySQL": {"innodb_flush_log_at_trx_commit": (1, 0)},
    "PostgreSQL": {"fsync": ("on", "off"), "synchronous_commit": ("on", "off")},
    "SQLite": {},
}


@pytest.fixture(autouse=True)
def strict(settings, database_server):
    settings.THUMBS_ACCEPT_LOSS = False
    switches = SWITCHES[database_server.title].items()
    for name, (safe, _) in switches:
        configure(database_server, name, safe)
    yield
    for name, (_, usual) in switches:
        configure(database_server, name, usual)


def errors():
    messages = run_checks(tags=["thumbs_servers"], include_deployment_checks=True)
    return " ".join(str(message) for message in messages if message.is_serious())


def assert_refused_until_accepted(settings, cause, user, blog):
    assert cause in errors()
    assert "THUMBS_ACCEPT_LOSS" in errors()
    with pytest.raises(Unavailable, match=cause):  # All that a host project's server would meet.
        like(user, "blog", blog.pk)
    assert not states(user, "blog", [blog.pk])[0].liked
    assert [problem.code for problem in pulse().problems] == ["unsafe_store"]
    with pytest.raises(CommandError, match=cause):
        call_command("thumb_status", stdout=StringIO())

    settings.THUMBS_ACCEPT_LOSS = True
    assert errors() == ""
    assert like(user, "blog", blog.pk).changed
    assert cause in status().loss_window
    assert "none" not in status().loss_window


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"appendonly": "no"}, "appendonly no"),
        ({"appendfsync": "everysec"}, "appendfsync everysec"),
        ({"no-appendfsync-on-rewrite": "yes"}, "no-appendfsync-on-rewrite yes"),
        ({"maxmemory-policy": "allkeys-lru"}, "allkeys-lru"),
        ({"maxmemory-policy": "allkeys-lfu", **NO_CONFIG}, "allkeys-lfu"),
    ],
)
def test_an_unsafe_redis(settings, tmp_path, alice, blog, options, cause):
    with Redis(tmp_path, options=options) as server, redis_at(server.url):
        assert_refused_until_accepted(settings, cause, alice, blog)


@pytest.mark.parametrize(
    "cause",
    [
        pytest.param("innodb_flush_log_at_trx_commit=0", marks=pytest.mark.database("mysql")),
        pytest.param("innodb_flush_log_at_trx_commit=2", marks=pytest.mark.database("mysql")),
        pytest.param("fsync=off", marks=pytest.mark.database("postgres")),
        pytest.param("synchronous_commit=off", marks=pytest.mark.database("postgres")),
    ],
)
@pytest.mark.parametrize("cache", ["thumbs", None])
def test_an_unsafe_database(settings, database_server, tmp_path, alice, blog, cause, cache):
    settings.THUMBS_CACHE = cache
    configure(database_server, *cause.split("="))
    with Redis(tmp_path) as server, redis_at(server.url):
        assert_refused_until_accepted(settings, cause, alice, blog)


def test_likes_start_once_the_store_is_put_right(tmp_path, alice, blog):
    with Redis(tmp_path, options={"appendfsync": "no"}) as server, redis_at(server.url):
        with pytest.raises(Unavailable):
            like(alice, "blog", blog.pk)
        server.connect().config_set("appendfsync", "always")
        wait_for(lambda: not pulse().problems)
        assert like(alice, "blog", blog.pk).changed
        assert status().loss_window == "none (appendfsync always)"


def test_a_warm_like_needs_no_mysql_in_a_process_that_never_reached_it(
    settings, tmp_path, alice, blog
):
    with Redis(tmp_path) as server, redis_at(server.url):
        like(alice, "blog", blog.pk)
        settings.THUMBS_ACCEPT_LOSS = False  # Any change of settings forgets what was checked.
        with mysql_down():
            assert like(alice, "blog", blog.pk).liked


@pytest.mark.parametrize(
    ("options", "window"),
    [
        (NO_CONFIG, "unknown"),
        ({**NO_CONFIG, "appendonly": "no"}, "all unsynced changes"),
        ({"user": "default on nopass ~* +@all -@dangerous", "appendonly": "no"}, "unknown"),
        ({"rename-command": 'INFO ""'}, "none"),
    ],
)
def test_a_redis_that_hides_its_settings_starts(tmp_path, options, window):
    with Redis(tmp_path, options=options) as server, redis_at(server.url):
        assert errors() == ""
        assert pulse().problems == []
        assert status().loss_window.startswith(window)
