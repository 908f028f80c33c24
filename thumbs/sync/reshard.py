"""Changing the number of shards, and with it perhaps the Redis.

No key is moved. The old shards are closed and drained, one transaction replaces the cursors, and
the new shards load from MySQL. A run that dies before that transaction commits leaves the old
layout whole, and one that dies after it leaves the new one, so either may simply run again.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.test import override_settings
from django.utils.translation import gettext_lazy as _

from thumbs.conf import conf
from thumbs.errors import ThumbsError
from thumbs.models import SyncCursor
from thumbs.redis import retiring, slices, views
from thumbs.redis.keys import Shard, shards
from thumbs.sync import deletions, runs
from thumbs.sync.loop import Loop, Progress
from thumbs.sync.views import store as store_views

OldSettings = Callable[[], override_settings]


class OldShardsNotFound(ThumbsError):
    code = "old_shards_not_found"
    status = 409
    message = _(
        "This Redis does not hold the old shards. Name the one that does with --from-url. "
        "If they are lost, run sync_thumbs with the old settings first."
    )


class SameShardCount(ThumbsError):
    code = "same_shard_count"
    status = 409
    message = _(
        "To move to another Redis, change THUMBS_SHARDS too. "
        "The number is what stops a process with the old settings."
    )


def reshard(
    *, old_cache: Mapping[str, Any] | None = None, progress: Progress | None = None
) -> int | None:
    """Lay the data out as the settings say, and give the number of shards that it had.

    `old_cache` is the django-redis cache that it is in now, if that is another.
    """
    slices.backlogs()  # Close nothing unless the new Redis answers.
    old_count = SyncCursor.objects.values_list("shard_count", flat=True).first()
    # The sync takes its layout and its Redis from the settings, so they are swapped whole.
    old_settings = partial(
        override_settings,
        THUMBS_SHARDS=old_count,
        CACHES={**settings.CACHES, conf().cache: old_cache or settings.CACHES[conf().cache]},
    )
    if old_count == conf().shards and old_cache:
        with old_settings():
            if any(backlog.mark for backlog in slices.backlogs()):
                raise SameShardCount
    elif old_count not in {None, conf().shards}:
        retire(old_settings, _lay_out, progress)
    for shard in shards():
        runs.sync(shard, progress=progress)
    return old_count


def retire(
    old_settings: OldSettings, replace: Callable[[], None], progress: Progress | None
) -> None:
    """Drain the old shards for good. `replace` runs in the transaction that drops the cursors."""
    with old_settings():
        if SyncCursor.objects.exclude(slice_id="").exists() and not retiring.any_present(shards()):
            raise OldShardsNotFound
    switched = False
    while not switched:  # A worker that was left running reopens a shard that it finds drained.
        with old_settings():
            for shard in shards():
                Loop(shard, progress=progress).drain()  # Most of the backlog, while writes go on.
            for shard in shards():
                _close_and_drain(shard, progress)
        switched = _switch(old_settings, replace)
    with old_settings():
        for shard in shards():
            retiring.erase(shard)


def _close_and_drain(shard: Shard, progress: Progress | None) -> None:
    """Stop one turn short of a whole drain, whose last turn would reopen the shard."""
    slices.close(shard, slices.fresh_id(), seen_mark=slices.backlogs([shard])[0].mark)
    loop = Loop(shard, progress=progress)
    while slices.backlogs([shard])[0].records and loop.turn():
        pass
    store_views(shard)


@transaction.atomic
def _switch(old_settings: OldSettings, replace: Callable[[], None]) -> bool:
    """Under every cursor's lock, retire the old shards if all are closed and drained.

    An old process then finds no mark, waits for the lock, and learns of the new count.
    """
    cursors = list(SyncCursor.objects.select_for_update().order_by("shard"))
    with old_settings():
        if not cursors or cursors[0].shard_count != conf().shards:  # Another run got here first.
            return True
        if not all(each.closed and not each.records for each in slices.backlogs()):
            return False
        if any(map(views.waiting, shards())) or not retiring.retire(shards()):
            return False
    SyncCursor.objects.all().delete()
    replace()
    return True


def _lay_out() -> None:
    SyncCursor.objects.bulk_create(
        SyncCursor(shard=shard.number, shard_count=conf().shards) for shard in shards()
    )
    deletions.reassign()
