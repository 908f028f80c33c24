"""What the tests of lists share."""

from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.db import connection

from blogs.models import Blog
from thumbs import registry
from thumbs.conf import conf
from thumbs.db.dialect import sql
from thumbs.errors import RedisUnavailable
from thumbs.redis.client.connection import transport
from thumbs.redis.keys import shard_of, shards
from thumbs.sync import runs
from thumbs.values.items import Item
from thumbs.values.records import Record


def store(likes, item_type="blog"):
    """Store likes with times of the test's choosing, each given as (user, item id, ms)."""
    records = [
        Record.imported(Item.of(item_type, each), str(user.pk), ms) for user, each, ms in likes
    ]
    for shard in shards():
        runs.store(shard, [record for record in records if shard_of(record[0]) is shard])


def walk(page_at):
    """Give the results of all pages."""
    page = page_at(None)
    results = page.results
    while page.next:
        page = page_at(page.next)
        assert page.results
        results += page.results
    return results


def redis_down():
    if conf().direct:
        return nullcontext()
    return patch.object(type(transport()), "exchange", side_effect=RedisUnavailable)


@contextmanager
def rows_read(*, analyzed=False):
    """Count the rows that the database steps through.

    PostgreSQL is kept from scanning a whole table, as it would any that is as small as a test's.
    With `analyzed` it gets statistics first, as it does by itself within a minute.
    """
    if connection.vendor == "sqlite":
        pytest.skip("SQLite does not count the rows that it reads")

    def so_far():
        if connection.vendor == "postgresql":
            sql.select("SELECT pg_stat_force_next_flush()")
            return sql.select(
                "SELECT (SELECT SUM(seq_tup_read) FROM pg_stat_user_tables)"
                " + (SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes)"
            )[0][0]
        counters = dict(sql.select("SHOW SESSION STATUS LIKE 'Handler_read%%'"))
        return sum(int(counters[f"Handler_read_{kind}"]) for kind in ("key", "next", "prev"))

    if connection.vendor == "postgresql":
        sql.select(f"SET enable_seqscan = off; {'ANALYZE' if analyzed else ''}")
    read, before = SimpleNamespace(), so_far()
    yield read
    read.count = so_far() - before
    if connection.vendor == "postgresql":
        sql.select("RESET enable_seqscan")


@contextmanager
def registered(item_type):
    try:
        yield item_type.name
    finally:
        registry.unregister(item_type.name)


def own_blogs():
    """Register the type `own`: blogs that only their author may see."""

    def visible(user, blogs):
        return blogs.filter(author=user.pk)

    return registered(registry.register(Blog, "own", likers=True, rankings=True, visible=visible))


def external(name, **options):
    return registered(registry.register_external(name, **options))
