"""What the tests of lists share."""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

from blogs.models import Blog
from thumbs import registry
from thumbs.conf import conf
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
