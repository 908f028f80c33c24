"""Ways to stop a process between two Redis calls, and to turn either store back in time."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest
from django.apps import apps
from django.db import connection
from django.db.transaction import atomic

from tests import databases
from thumbs.cache import loading
from thumbs.db import stored
from thumbs.redis import slices
from thumbs.redis.client.connection import send, transport
from thumbs.redis.client.script import Script
from thumbs.sync import loop, runs

SCRIPTS = {
    Script(path.stem).sha: path.stem
    for path in (Path(__file__).parents[2] / "scripts" / "lua").glob("*.lua")
}


class Killed(BaseException):
    """Ends a process as `kill -9` does: nothing handles it, and MySQL rolls back."""


def die():
    raise Killed


def shrink(monkeypatch):
    """Make a handful of likes fill several windows, chunks and pages."""
    monkeypatch.setattr(loop, "WINDOW", 4)
    monkeypatch.setattr(loop, "CHUNK", 2)
    monkeypatch.setattr(slices, "READ_SIZE", 3)
    monkeypatch.setattr(slices, "RELEASE_SIZE", 1)
    monkeypatch.setattr(slices, "SCAN_SIZE", 3)
    monkeypatch.setattr(stored, "HEAVY", 2)
    # Each caller stands for a process of its own, and processes share no locks.
    monkeypatch.setattr(loading, "_item_locks", [nullcontext()])
    monkeypatch.setattr(runs, "_opening", nullcontext())


def name_of(command):
    return SCRIPTS[command[1]] if command[0] == "EVALSHA" else command[0]


@contextmanager
def intercepted(hook):
    """Show `hook` the commands of each round trip before they are sent."""
    node = transport()
    exchange = node.exchange

    def watched(commands, *args, **kwargs):
        if commands[0][0] != "EVAL":  # The second try of a script that Redis did not know.
            hook(commands)
        return exchange(commands, *args, **kwargs)

    with patch.object(node, "exchange", watched):
        yield


@contextmanager
def before(name, action, *, skip=0):
    """Run `action` once, just before a script or command is sent. None stands for any."""
    seen, fired = count(), []

    def hook(commands):
        if not fired and name in {None, *map(name_of, commands)} and next(seen) == skip:
            fired.append(True)
            action()

    with intercepted(hook):
        yield fired
    assert fired or name is None, f"{name} was never sent."


def elsewhere(action):
    """Run `action` on a MySQL connection of its own, as another process would."""

    def run():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def lose_lock():
    """Have the server drop this thread's connection, which the thread has yet to find out."""
    own = connection.connection
    if connection.vendor == "sqlite":
        pytest.skip("SQLite has no server to lose")
    victim = own.thread_id() if connection.vendor == "mysql" else own.info.backend_pid
    kill = {"mysql": f"KILL {victim}", "postgresql": f"SELECT pg_terminate_backend({victim}, 9000)"}
    elsewhere(lambda: databases.run(**kill))


def set_clock_back(shard):
    """Leave the shard as it is when its server's clock has just gone back by an hour."""
    seconds, _ = send(("TIME",), near=shard.meta)
    send(("HSET", shard.meta, "stamp", (int(seconds) + 3600) * 10**6))


def snapshot(redis):
    """Give a function that turns Redis back to this moment."""
    keys = redis.keys()
    pipeline = redis.pipeline()
    for key in keys:
        pipeline.pttl(key).dump(key)
    replies = pipeline.execute()

    def roll_back():
        pipeline = redis.pipeline().flushall()
        for key, ttl, value in zip(keys, replies[::2], replies[1::2], strict=True):
            if value:
                pipeline.restore(key, max(ttl, 0), value)
        pipeline.execute()

    return roll_back


def backup():
    """Give a function that restores MySQL's likes, counts and cursors to this moment."""
    models = [*apps.get_app_config("thumbs").get_models(), apps.get_model("blogs.Blog")]
    tables = {}
    with connection.cursor() as cursor:
        for table in (model._meta.db_table for model in models):
            cursor.execute(f"SELECT * FROM {table}")
            tables[table] = cursor.fetchall()

    def restore():
        with connection.constraint_checks_disabled(), atomic(), connection.cursor() as cursor:
            for table, rows in tables.items():
                cursor.execute(f"DELETE FROM {table}")
                for row in rows:
                    cursor.execute(
                        f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", row
                    )

    return restore
