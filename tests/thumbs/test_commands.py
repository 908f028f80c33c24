"""The commands of an operator, and the status that they show."""

import json
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from redis.crc import key_slot

from tests.downtime import age_backlog, mysql_down, redis_at, redis_down
from tests.likes import assert_settled, live_count, stored_count, sync
from thumbs.db.dialect import sql
from thumbs.models import Compensation, DeadLetter, Thumb, ThumbCount
from thumbs.ops.status import status
from thumbs.redis.keys import shards
from thumbs.services import like
from thumbsite.dev.servers import Redis

COMMANDS = ["sync_thumbs", "compensate_thumbs", "rebuild_thumbs", "thumb_status"]


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return " ".join(output.getvalue().split())


@pytest.mark.with_redis
def test_sync_stores_what_waits(alice, blog):
    like(alice, "blog", blog.pk)
    assert "Changes stored: 1." in run("sync_thumbs")
    assert_settled(blog, alice)


def test_a_command_checks_its_own_settings_and_loads_no_views(child_env):
    def sync_with(**settings):
        command = [sys.executable, "-v", "manage.py", "sync_thumbs"]
        env = child_env | settings
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    done = sync_with()
    assert "Changes stored: 0." in done.stdout
    assert "import 'thumbs.sync.loop'" in done.stderr
    for module in ("thumbsite.urls", "rest_framework.exceptions", "drf_spectacular.openapi"):
        assert f"import '{module}'" not in done.stderr
    assert "SystemCheckError" in sync_with(THUMBS_USER_RATE="often").stderr


def test_a_dry_run_reports_what_a_real_one_repairs(alice, blog):
    like(alice, "blog", blog.pk)
    sync()
    ThumbCount.objects.update(count=7)
    assert f"blog:{blog.pk}: 1 rows, count 7" in run("compensate_thumbs", "--dry-run")
    assert (stored_count(blog.pk), Compensation.objects.count()) == (7, 0)
    assert "Repaired: 1." in run("compensate_thumbs")
    assert_settled(blog, alice)
    assert "checked 1, repaired 1" in run("thumb_status")


@pytest.mark.with_redis
def test_rebuild_follows_a_restored_mysql(alice, blog):
    like(alice, "blog", blog.pk)
    sync()
    Thumb.objects.all().delete()
    ThumbCount.objects.update(count=0)
    run("rebuild_thumbs")
    assert live_count(blog.pk) == 0
    assert "An operator asked for it" in run("thumb_status")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("outage", "store"), [(redis_down, "Redis"), (mysql_down, sql.name)])
@pytest.mark.with_redis
def test_a_store_that_is_down_is_named_in_one_line(command, outage, store):
    with outage(), pytest.raises(CommandError, match=rf"\A{store} is unavailable[^\n]*\Z"):
        run(command)


@pytest.mark.with_redis
def test_status_gives_what_each_store_knows(redis, alice, bob, blog):
    sync()
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    bob.delete()
    DeadLetter.objects.create(record="a", cause="b")
    with mysql_down():
        now = status()
    assert (now.mysql_up, now.pending, now.dead_letters) == (False, 1, None)
    assert now.lag_seconds >= 90
    with redis_down():
        now = status()
    assert (now.redis_up, now.pending, now.lag_seconds) == (False, None, None)
    assert (now.dead_letters, now.pending_deletions, now.waiting_events) == (1, 1, 0)
    assert now.last_sync_at


@pytest.mark.with_redis
def test_status_shows_the_window_that_a_wipe_may_have_lost(redis):
    sync()
    redis.flushall()
    sync()
    assert "Redis was empty. Changes made between" in run("thumb_status")


@pytest.mark.parametrize(
    ("options", "window"),
    [
        ({}, f"the last synced changes if {sql.name}"),  # The tests' MySQL is not durable.
        ({"appendfsync": "everysec"}, "up to 2 s"),
        ({"appendfsync": "no"}, "about 30 s"),
        ({"appendonly": "no", "save": "60 1"}, "all unsynced changes since the last snapshot"),
        ({"appendonly": "no"}, "all unsynced changes (appendonly no, and no snapshots)"),
        ({"rename-command": 'CONFIG ""'}, "unknown"),
        ({"user": "default on nopass ~* &* +@all -@dangerous"}, "unknown"),
    ],
)
@pytest.mark.with_redis
def test_status_gives_the_loss_window(tmp_path, options, window):
    with Redis(tmp_path, options=options) as server, redis_at(server.url):
        assert f"Loss window: {window}" in run("thumb_status")


@pytest.mark.with_redis
def test_status_as_json(alice, bob, blog):
    like(alice, "blog", blog.pk)
    run("compensate_thumbs")
    like(bob, "blog", blog.pk)
    status = json.loads(run("thumb_status", "--json"))
    assert (status["pending"], status["last_compensation"]["checked"]) == (1, 1)
    assert status["lag_seconds"] > 0


@pytest.mark.with_redis
def test_the_status_lists_the_slots_of_several_shards(settings, capsys):
    settings.THUMBS_SHARDS = 3
    call_command("thumb_status")
    slots = ", ".join(str(key_slot(shard.meta.encode())) for shard in shards())
    assert f"Shard slots:        {slots}" in capsys.readouterr().out
