"""Stores that can lose an answered like are refused, unless the operator accepts that."""

from io import StringIO

import pytest
from django.core.checks import run_checks
from django.core.management import CommandError, call_command

from tests.downtime import mysql_down, redis_at
from tests.waiting import wait_for
from thumbs.errors import Unavailable
from thumbs.ops.status import pulse, status
from thumbs.selectors import states
from thumbs.services import like
from thumbsite.dev.servers import Redis

NO_CONFIG = {"rename-command": 'CONFIG ""'}


@pytest.fixture(autouse=True)
def strict(settings, root):
    settings.THUMBS_ACCEPT_LOSS = False
    root("SET GLOBAL innodb_flush_log_at_trx_commit = 1")
    yield
    root("SET GLOBAL innodb_flush_log_at_trx_commit = 0")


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


@pytest.mark.parametrize("value", [0, 2])
def test_an_unsafe_mysql(settings, root, tmp_path, alice, blog, value):
    root(f"SET GLOBAL innodb_flush_log_at_trx_commit = {value}")
    with Redis(tmp_path) as server, redis_at(server.url):
        cause = f"innodb_flush_log_at_trx_commit={value}"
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
