"""Ways for tests to move and look at likes."""

from django.contrib.auth.models import AnonymousUser

from thumbs import selectors, tasks
from thumbs.cache.local import local_counts
from thumbs.models import Thumb, ThumbCount
from thumbs.redis.keys import shards
from thumbs.sync import runs


def sync():
    for shard in shards():
        runs.sync(shard)


def periodic_sync():
    """Do what the worker does every 10 seconds."""
    for shard in shards():
        tasks.sync_shard(shard.number)


def live_count(item_id, item_type="blog"):
    local_counts.clear()
    return selectors.state(AnonymousUser(), item_type, item_id).count


def stored_count(item_id, item_type="blog"):
    counts = ThumbCount.objects.filter(item_type=item_type, item_id=item_id)
    return sum(row.count for row in counts)


def stored_likers(item_id, item_type="blog"):
    rows = Thumb.objects.filter(item_type=item_type, item_id=item_id)
    return sorted(rows.values_list("user_id", flat=True))


def assert_settled(blog, *likers):
    """Assert that rows, stored count, mirror column and live count all show just these likers."""
    blog.refresh_from_db()
    assert stored_likers(blog.pk) == sorted(user.pk for user in likers)
    assert (stored_count(blog.pk), blog.thumb_count, live_count(blog.pk)) == (len(likers),) * 3
