"""Giving one user's likes to another. A row in the database keeps the request until it is done.

The sync moves each like in one transaction, so at any moment exactly one of the two has it.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import timedelta
from math import inf
from time import monotonic

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from thumbs.access import guests, tickets
from thumbs.conf import conf
from thumbs.db import latches, likes, stored
from thumbs.db.locks import retrying_conflicts, sole, writing
from thumbs.errors import InvalidMerge, MergeUnfinished, UnknownGuest, UserNotFound
from thumbs.models import Guest, Merge
from thumbs.redis import slices, waiting
from thumbs.redis.keys import Shard, by_shard, shards
from thumbs.sync import deletions, direct, moves
from thumbs.sync.cursors import locked
from thumbs.sync.loop import Loop
from thumbs.values.guests import guest_id, is_guest
from thumbs.values.items import Item
from thumbs.values.people import Person, differ

ROWS_PER_STEP = 10_000
# A guest's like that was under way as the token died may arrive after the rest have moved.
STRAGGLING = timedelta(seconds=2 * tickets.LIFE)


def merge(source: Person | str, target: Person, *, budget: float = inf) -> None:
    """Move the likes of a user, or of a guest's token, or raise MergeUnfinished after `budget`.

    With Redis, the likes move once the caller's transaction commits.
    """
    deadline = monotonic() + budget
    retrying_conflicts(lambda: _merge(source, target, deadline))


def _merge(source: Person | str, target: Person, deadline: float) -> None:
    with writing():
        _check(target)
        found = _retire(source, target.id) if isinstance(source, str) else _request(source, target)
        if found and conf().direct:
            _finish(found, inf)
        elif found:
            transaction.on_commit(lambda: _finish(found, deadline))


def work_off(*, budget: float) -> None:
    """Go on with the merges that were cut short, for about `budget` seconds."""
    deadline = monotonic() + budget
    due = Merge.objects.exclude(last_look_at__gt=timezone.now()).order_by("pk")
    if not due.exists():
        return
    with sole("merges") as alone:
        for each in due if alone else ():
            try:
                with writing() if conf().direct else nullcontext():
                    _finish(each, deadline)
            except MergeUnfinished:
                if monotonic() > deadline:
                    return


def _check(person: Person) -> None:
    present = stored.people([person.id])
    if person.id not in present or differ(present[person.id], person.fingerprint):
        raise UserNotFound


def _request(source: Person, target: Person) -> Merge:
    _check(source)
    if source.id == target.id:
        raise InvalidMerge
    users = {"source": source.id, "target": target.id}
    return Merge.objects.filter(**users).first() or Merge.objects.create(**users)


def _retire(token: str, target: str) -> Merge | None:
    """Stop the token. A repeat gives what is left of the first request."""
    row = Guest.objects.filter(digest=(digest := guests.digest(token)))
    guest = row.select_for_update().first()
    if guest is None or guest.merged_into not in {"", target}:
        raise UnknownGuest
    if guest.merged_into:
        return Merge.objects.filter(source=guest_id(guest.pk)).first()
    row.update(merged_into=target, used_at=timezone.now())
    tickets.revoke([guests.ticket_name(digest)])
    return Merge.objects.create(source=guest_id(guest.pk), target=target)


def _finish(request: Merge, deadline: float) -> None:
    source, target = request.source, request.target
    related = Q(source=source) | Q(source=target) | Q(target=source)
    for earlier in Merge.objects.filter(related, pk__lt=request.pk, last_look_at=None).order_by(
        "pk"
    ):
        _finish(earlier, deadline)
    if conf().direct:  # In a like's order, and so that none of the source's is under way.
        latches.lock_items(_stored(source))
        latches.shut_out(source)

    row, before = Merge.objects.filter(pk=request.pk), None
    while not (absent := stored.absent_users([source, target])) and row.exists():
        if not (items := _likes(source, deadline)):
            break
        if items == before:  # A rebuild lost the moves, or the database refuses them.
            raise MergeUnfinished
        for shard, own in by_shard(before := items).items():
            _move(shard, request, own, deadline)

    with writing():
        if is_guest(source) and absent == {target}:  # The likes were the deleted user's by right.
            direct.follow_deletion(deletions.user_deleted(source))
        if absent or conf().direct or not is_guest(source):
            row.delete()
        elif request.last_look_at is None:
            row.update(last_look_at=timezone.now() + STRAGGLING)
        else:
            row.filter(last_look_at__lte=timezone.now()).delete()


def _likes(user: str, deadline: float) -> list[Item]:
    """Give some liked items. Redis comes first, so that a like synced meanwhile is not missed."""
    for shard in () if conf().direct else shards():
        if waiting.cached_likes(shard, user, 1):
            _drain(shard, deadline)
    return _stored(user)


def _stored(user: str) -> list[Item]:
    return sorted(item for item, _ in likes.of_users([user], ROWS_PER_STEP, shard=0, of=1))


def _move(shard: Shard, request: Merge, items: Sequence[Item], deadline: float) -> None:
    if conf().direct:
        direct.store(shard, moves.records(request, items))
        return
    _drain(shard, deadline)  # The target's unsynced likes must be there to compare times with.
    with locked(shard):  # So that no seal parts the moves from their refreshes.
        slices.queue(shard, moves.records(request, items))
    _drain(shard, deadline)


def _drain(shard: Shard, deadline: float) -> None:
    loop = Loop(shard)
    while loop.turn():
        if monotonic() > deadline:
            raise MergeUnfinished
