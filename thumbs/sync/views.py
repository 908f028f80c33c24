"""Storing views. A slice is added in the transaction that moves its cursor, and so only once."""

from collections.abc import Collection

from thumbs.conf import conf
from thumbs.db import stored
from thumbs.db import views as stored_views
from thumbs.models import ViewCursor
from thumbs.redis import views
from thumbs.redis.keys import Shard
from thumbs.sync.cursors import locked
from thumbs.values.batches import batched
from thumbs.values.items import Item

CHUNK = 5_000


def store(shard: Shard) -> None:
    """Store every view counted so far: a slice that an earlier run left, and the open one."""
    if not views.in_use(shard):
        return
    for _ in range(2):
        with locked(shard):
            cursor = ViewCursor.objects.get_or_create(shard=shard.views.state)[0]
            if not (sealed := views.seal(shard, cursor.slice_id)):
                return
            if sealed[0] > cursor.slice_id and not _add(shard, cursor, sealed):
                continue
        with locked(shard):
            cursor.refresh_from_db()
            if sealed[0] <= cursor.slice_id:
                _release(shard, sealed[0], cursor.slice_id)


def _add(shard: Shard, cursor: ViewCursor, sealed: tuple[int, int]) -> bool:
    """False if Redis went back in time while the slice was read."""
    waiting = {item: n for page in views.pages(shard) for item, n in page.items()}
    if views.seal(shard, cursor.slice_id) != (sealed[0], len(waiting)):
        return False
    for items in batched(sorted(waiting), CHUNK):
        stored_views.add({item: waiting[item] for item in stored.counts(items)})
    cursor.slice_id = sealed[0]
    cursor.save()
    return True


def _release(shard: Shard, slice_id: int, cursor: int) -> None:
    for page in views.pages(shard):
        found = {item: each.views for item, each in stored_views.of_existing(page).items()}
        if not views.release(shard, slice_id, cursor, {item: found.get(item) for item in page}):
            return


def drop(items: Collection[Item]) -> None:
    """Remove the views of deleted items, under their shard's lock."""
    stored_views.drop(items)
    if not conf().direct:
        views.forget(items)
