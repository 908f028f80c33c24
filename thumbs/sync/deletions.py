"""Removing the likes of deleted users and items, through an outbox that the sync works off."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import starmap

from django.db import transaction
from django.db.models import Q

from thumbs.conf import conf
from thumbs.db import likes, stored
from thumbs.errors import Unavailable
from thumbs.models import Deletion, SyncCursor, Unlike
from thumbs.redis import entries, slices
from thumbs.redis.keys import Shard, shard_number, shard_of, shards
from thumbs.sync import counts, views
from thumbs.sync.cursors import locked
from thumbs.values.items import Item, Pair
from thumbs.values.records import Record

DELETIONS_PER_STEP = 1_000
ROWS_PER_STEP = 20_000
EVERY = Q()


def item_deleted(item: Item, *, vanished: bool = False) -> Q:
    """Give what finds this deletion in the outbox, as `user_deleted` does."""
    _announce([_of_item(item, conf().shards, vanished=vanished)])
    return Q(item_type=item.type, item_id=item.id)


def user_deleted(user: str) -> Q:
    _announce(_of_user(user, conf().shards))
    return Q(user_id=user)


@transaction.atomic
def reassign(only: Q = EVERY) -> None:
    """Hand deletions that were written for another number of shards to the database's own."""
    count = SyncCursor.objects.values_list("shard_count", flat=True).first() or 1
    pending = list(Deletion.objects.select_for_update().filter(only))
    Deletion.objects.filter(pk__in=[each.pk for each in pending]).delete()
    intended = _items([each for each in pending if not each.vanished])
    Deletion.objects.bulk_create(
        [_of_item(item, count, vanished=item not in intended) for item in _items(pending)]
        + [each for user in _users(pending) for each in _of_user(user, count)]
    )


def _of_item(item: Item, shard_count: int, *, vanished: bool) -> Deletion:
    number = shard_number(item, shard_count)
    return Deletion(shard=number, item_type=item.type, item_id=item.id, vanished=vanished)


def _of_user(user: str, shard_count: int) -> list[Deletion]:
    return [Deletion(shard=number, user_id=user) for number in range(shard_count)]


def _announce(deletions: list[Deletion]) -> None:
    """Write the outbox in the caller's transaction, and stop new likes as soon as it commits."""

    def tell_redis() -> None:
        with suppress(Unavailable):  # The sync does it again.
            for deletion in deletions:
                _mark(shards()[deletion.shard], [deletion])

    Deletion.objects.bulk_create(deletions)
    if not conf().direct:
        transaction.on_commit(tell_redis)


def on_purpose(records: Sequence[Record]) -> set[str]:
    """Give those of the records' items and users that somebody has deleted."""
    named = Q(user_id__in={record.user for record in records})
    for item_type, ids in stored.by_type({record.item for record in records}).items():
        named |= Q(item_type=item_type.name, item_id__in=ids)
    batch = list(Deletion.objects.filter(named, vanished=False))
    return {*_items(batch), *_users(batch)}


def begin_step(
    shard: Shard, queue: Callable[[Shard, Sequence[Record]], object] | None = None, only: Q = EVERY
) -> tuple[list[int], list[Pair]]:
    """Queue refresh records for some of the rows that must go. Give the deletions, and the rows."""
    with locked(shard, ()):
        batch = list(
            Deletion.objects.filter(only, shard=shard.number).order_by("pk")[:DELETIONS_PER_STEP]
        )
        _mark(shard, batch)
        pairs = _rows(shard, batch, ROWS_PER_STEP)
        # Each item gets a record even if it has no rows, so that the mark moves past any fill
        # that still believes in it.
        (queue or slices.queue)(shard, [*starmap(Record, pairs), *map(Record, _items(batch))])
    return [deletion.pk for deletion in batch], pairs


def end_step(shard: Shard, deletion_ids: list[int]) -> None:
    """After a drain that followed `begin_step`, strike the deletions out if no row is left."""
    with locked(shard, ()):
        outbox = Deletion.objects.filter(pk__in=deletion_ids)
        batch = list(outbox)
        if _rows(shard, batch, 1):
            return
        counts.recount(_items(batch))
        views.drop(_items(batch))
        Unlike.objects.filter(user_id__in=_users(batch)).delete()
        outbox.delete()
    if not conf().direct:  # An external id is free for a new item.
        entries.mark_created(stored.counts(_items(batch)))


def _items(batch: Sequence[Deletion]) -> set[Item]:
    return {Item.of(each.item_type, each.item_id) for each in batch if not each.user_id}


def _users(batch: Sequence[Deletion]) -> set[str]:
    return {each.user_id for each in batch if each.user_id}


def _mark(shard: Shard, batch: Sequence[Deletion]) -> None:
    if not conf().direct:
        entries.mark_deleted(shard, items=_items(batch), users=_users(batch))


def _rows(shard: Shard, batch: Sequence[Deletion], most: int) -> list[Pair]:
    return likes.of_items(_items(batch), most) + _rows_of_users(shard, _users(batch), most)


def _rows_of_users(shard: Shard, users: set[str], most: int) -> list[Pair]:
    read = most
    while True:
        found = likes.of_users(users, read, shard=shard.number, of=conf().shards)
        own = [pair for pair in found if shard_of(pair[0]) == shard]
        if len(own) >= most or len(found) < read:
            return own[:most]
        read *= 8
