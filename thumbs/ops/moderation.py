"""Taking back all the likes of one user. A row in MySQL keeps the request until it is done."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from thumbs.access.callers import Caller
from thumbs.cache.trips import perform_in_bulk
from thumbs.cache.writing import Write
from thumbs.conf import conf
from thumbs.db import paging
from thumbs.db.locks import sole
from thumbs.errors import Unavailable
from thumbs.models import Rebuild, Removal
from thumbs.redis import waiting
from thumbs.redis.keys import shards
from thumbs.registry import stored_type
from thumbs.sync.loop import Loop, Progress
from thumbs.values.items import Item
from thumbs.values.people import Person

BATCH = 1000

Position = tuple[str, int, str]  # The type, time and item of the last row that was handled.


class Begun(NamedTuple):
    removed: int
    finished: bool  # If not, the periodic work goes on with it.


def request_removal(user: str) -> Removal:
    return Removal.objects.create(user_id=user, last_rebuild=_last_rebuild())


def begin_removal(user: Any, *, budget: float) -> Begun:
    """Remove the user's likes for about `budget` seconds, or until an outage. The rest follows.

    Direct mode has no worker to follow, so there it takes as long as it needs.
    """
    removal, removed = request_removal(str(user.pk)), 0
    with suppress(Unavailable):
        for count in _sweep(removal, inf if conf().direct else monotonic() + budget):
            removed += count
    if conf().direct and removal.swept:
        removal.delete()
    return Begun(removed, removal.swept)


def work_off(*, budget: float, progress: Progress | None = None) -> None:
    """Go on with the removals for about `budget` seconds, and strike out those that are stored."""
    deadline = monotonic() + budget
    with sole("removals") as alone:
        while alone and (removals := list(Removal.objects.order_by("pk"))):
            for removal in removals:
                sum(_sweep(removal, deadline))
            for shard in shards():
                Loop(shard, progress=progress).drain()
            # A rebuild may have lost unlikes that were not stored yet. Those removals start over.
            rebuild = _last_rebuild()
            Removal.objects.filter(last_rebuild__lt=rebuild).update(
                last_rebuild=rebuild, position=None, swept=False
            )
            stored = [removal.pk for removal in removals if removal.swept]
            Removal.objects.filter(pk__in=stored, swept=True).delete()
            if monotonic() >= deadline:
                break


def _last_rebuild() -> int:
    return Rebuild.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def _sweep(removal: Removal, deadline: float) -> Iterator[int]:
    """Give the number of likes removed by each batch, and note how far they got."""
    row = Removal.objects.filter(pk=removal.pk, last_rebuild=removal.last_rebuild)
    steps = _steps(removal.user_id, removal.position)
    while not removal.swept and monotonic() < deadline:
        if step := next(steps, None):
            removed, removal.position = step
            yield removed
        removal.swept = step is None
        row.update(position=removal.position, swept=removal.swept)


def _steps(user: str, after: Position | None) -> Iterator[tuple[int, Position | None]]:
    """Unlike batch by batch. Redis comes first, so that a like synced meanwhile is not missed."""
    for shard in () if after or conf().direct else shards():
        stuck: set[Item] = set()  # Such as deleted items, which stay in the set.
        while items := set(waiting.cached_likes(shard, user, BATCH + len(stuck))) - stuck:
            removed = _unlike(user, list(items))
            stuck |= items - removed
            yield len(removed), after
    likes = paging.of_user(user)
    while rows := (likes.cut("<", *after) if after else likes).first(BATCH):
        after = rows[-1][:3]
        yield len(_unlike(user, [Item.of(name, item_id) for name, _, item_id, _ in rows])), after


def _unlike(user: str, items: Sequence[Item]) -> set[Item]:
    """Write past the services, which refuse a type that this process has not registered."""
    caller = Caller(Person(user))
    # A write must name its type's policy. With no key, any id that was ever stored will do.
    types = {name: replace(stored_type(name), key=None) for name in {item.type for item in items}}
    writes = [Write(caller, types[item.type], item.id, False, bulk=True) for item in items]
    perform_in_bulk(writes)
    return {write.item for write in writes if write.outcome.changed}
