"""Counting views."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from django.db import connection, transaction

from thumbs.access import admission, limits
from thumbs.access.callers import DOUBTED, Caller
from thumbs.cache.operations import Operation
from thumbs.cache.reading import Read
from thumbs.conf import conf
from thumbs.db import latches
from thumbs.db import views as stored_views
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.db.testing import in_isolated_tests
from thumbs.errors import BacklogFull, ItemNotFound, NoViews, RateLimited, RedisInUse
from thumbs.ops.metrics import LIMITED
from thumbs.redis import views
from thumbs.redis.client.connection import send_each
from thumbs.redis.client.script import Command
from thumbs.redis.keys import Shard, shard_of
from thumbs.registry import ItemType, stored_type
from thumbs.sync import durability
from thumbs.values.items import Item
from thumbs.values.people import NOBODY
from thumbs.values.states import Viewed
from thumbs.values.viewers import Viewer, bucket_of

SCOPE = "views"  # Of their limit, which is apart from that of likes.


class View(Operation):
    """Counts a view of one item, unless the viewer was counted lately."""

    result: Viewed

    def __init__(self, caller: Caller, item: Item, visitor: str | None, *, counts: bool) -> None:
        self.caller, self.item, self.visitor, self.counts = caller, item, visitor, counts
        self.address = bucket_of(caller.address) if caller.address else ""

    def viewer(self) -> Viewer | None:
        """A host's user may have no row, and gets none for a view."""
        claim, name = self.caller.claim, self.visitor and f"visitor {self.visitor}"
        if claim and claim.from_host and claim.names_user:
            name = f"ticket {claim.tickets[-1].name}"
        elif self.caller.person.id:
            name = f"user {self.caller.person.id}"
        return Viewer.of(name, self.item) if name and self.counts else None

    def answer(self) -> Viewed:
        if self.error:
            raise self.error
        return self.result

    def disown(self) -> None:
        self.caller.person = NOBODY


def begin_view(
    user: Any,
    caller: Caller,
    item_type: ItemType,
    item_id: object,
    visitor: str | None,
    *,
    counts: bool = True,
) -> View:
    """Give a view by the caller's user, or else by `visitor`. Only hiding types cost any I/O."""
    if not item_type.views:
        raise NoViews
    canonical = item_type.canonical(item_id)
    if item_type.hides:
        caller.settle()
        if item_type.hidden_from(user, [canonical]):
            raise ItemNotFound
    return View(caller, Item.of(item_type.name, canonical), visitor, counts=counts)


def attempt(operations: Sequence[View], fills: Sequence[Command]) -> None:
    """Send the views in one script call per shard, after the commands that fill the cache."""
    durability.require()
    groups = defaultdict(list)
    for view in operations:
        groups[shard_of(view.item)].append(view)
    rate = limits.parse_rate(conf().ip_rate)
    calls = [
        views.count(
            shard,
            [(v.caller.person, v.caller.tickets(), v.item, v.address, v.viewer()) for v in group],
            rate,
        )
        for shard, group in groups.items()
    ]
    replies = send_each([*fills, *calls], replicas=conf().min_replicas)[len(fills) :]
    for (shard, group), reply in zip(groups.items(), replies, strict=True):
        for n, view in enumerate(group, 1):
            if isinstance(reply, Exception):
                view.fail(reply)
            elif reply[0] == "ok":
                _take(view, reply[1], reply[2 * n], reply[2 * n + 1])
            else:
                view.hindrances = ((shard, reply),)


def _take(view: View, mark: str, code: int, number: int) -> None:
    match code:
        case views.REPEATED | views.COUNTED:
            view.result, view.done = Viewed(number, code == views.COUNTED), True
        case views.MISS:
            view.cold_views, view.address = ((mark, view.item),), ""  # The limit has counted it.
        case views.NO_TICKET:
            view.caller.proof = DOUBTED
        case views.NO_ITEM:
            view.fail(ItemNotFound())
        case views.FULL:
            view.fail(BacklogFull())
        case _:
            LIMITED.labels(SCOPE).inc()
            view.fail(RateLimited(ceil(number / 1000)))


def load(operations: Sequence[Operation]) -> list[Command]:
    """Read the stored views that Redis lacked. Give the commands that cache them."""
    cold: dict[tuple[Shard, str], set[Item]] = defaultdict(set)
    needy = [each for each in operations if each.cold_views]
    for each in operations:
        for mark, item in each.cold_views or _loaded_for_likes(each):
            cold[shard_of(item), mark].add(item)
        each.cold_views = ()
    try:
        loaded = {at: stored_views.of_existing(cold[at], at[0].views.state) for at in cold}
    except DATABASE_OUTAGES as error:
        for each in needy:
            if isinstance(each, Read):  # Its likes need no database, and go on.
                each.wants_views = False
            else:
                each.fail(error)
        return []
    existing = {item for found in loaded.values() for item in found}
    for each in needy:
        if isinstance(each, View) and each.item not in existing:
            each.fail(ItemNotFound())
    return [views.fill(*at, found) for at, found in loaded.items() if found]


def _loaded_for_likes(operation: Operation) -> list[tuple[str, Item]]:
    """An item that a like has loaded is warm for reads too."""
    items = [item for miss in operation.misses if miss.loaded is None for item in miss.items]
    return [(views.UNSEEN, item) for item in items if stored_type(item.type).views]


def count_directly(view: View) -> None:
    """Inside a transaction the view waits for its commit, so a page's request holds no lock."""
    try:
        if view.address:
            admission.admit(limits.limit(SCOPE, view.address, conf().ip_rate))
        if latches.redis_in_use():
            raise RedisInUse
        viewer = view.viewer()
        if not (found := stored_views.of_existing([view.item]).get(view.item)):
            raise ItemNotFound
        if not (viewer and stored_views.is_new(viewer, remember=False)):
            view.result = Viewed(found.views, False)
        elif connection.in_atomic_block and not in_isolated_tests():
            # Not a partial: Django logs a robust callback's failure by its name.
            transaction.on_commit(lambda: _store(view.item, viewer), robust=True)
            view.result = Viewed(found.views + 1, True)
        else:
            view.result = _store(view.item, viewer)
        view.done = True
    except (RateLimited, RedisInUse, ItemNotFound) as error:
        view.fail(error)


@transaction.atomic
def _store(item: Item, viewer: Viewer) -> Viewed:
    if not latches.hold([item]):
        raise RedisInUse
    if not (found := stored_views.of_existing([item]).get(item)):
        raise ItemNotFound
    if counted := stored_views.is_new(viewer, remember=True):
        stored_views.add({item: 1})
    return Viewed(found.views + counted, counted)
