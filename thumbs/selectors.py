"""Reading likes."""

from collections.abc import Iterable
from datetime import date
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from thumbs.access.gate import Gate
from thumbs.cache.local import local_counts
from thumbs.cache.reading import read
from thumbs.db import stored
from thumbs.db.sql import as_id
from thumbs.errors import ItemNotFound, UserNotFound
from thumbs.lists import rankings
from thumbs.lists.history import History
from thumbs.lists.hottest import hottest
from thumbs.lists.keyset import DEFAULT_LIMIT, Page
from thumbs.lists.likers import Likers
from thumbs.models import ThumbCount
from thumbs.registry import all_types, get_type, type_of, types_of
from thumbs.values.items import Item
from thumbs.values.states import HotItem, Liked, Liker, Ranked, State
from thumbs.values.times import day_of

Rows = TypeVar("Rows", bound=models.QuerySet[Any])


def states(
    user: Any, item_type: str, item_ids: Iterable[object], *, gate: Gate | None = None
) -> list[State]:
    """Give the items' states in the order asked, leaving out those absent or hidden from the user.

    The user may be anonymous. The count of a hot item may then be up to a second old.
    """
    kind, gate = get_type(item_type), gate or Gate()
    ids = [kind.canonical(each) for each in item_ids]
    if kind.visible:
        gate.pass_alone()
        hidden = kind.hidden_from(user, ids)
        ids = [each for each in ids if each not in hidden]
    items = [Item.of(item_type, each) for each in ids]
    if user.pk is None:
        readings = local_counts.read(dict.fromkeys(items), gate)
    else:
        readings = read(dict.fromkeys(items), str(user.pk), gate)
    return [
        State(item_type, item_id, *reading)
        for item_id, item in zip(ids, items, strict=True)
        if (reading := readings.get(item))
    ]


def state(user: Any, item_type: str, item_id: object, *, gate: Gate | None = None) -> State:
    for found in states(user, item_type, [item_id], gate=gate):
        return found
    raise ItemNotFound


def existing(item_type: str, item_ids: Iterable[str]) -> set[str]:
    """Give those of the canonical ids whose items exist, as MySQL knows them."""
    found = stored.counts([Item.of(item_type, each) for each in item_ids])
    return {item.id for item in found}


def likers(
    viewer: Any,
    item_type: str,
    item_id: object,
    *,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Liker]:
    """Give the active users who like an item, newest first, unsynced changes included.

    It is for the caller to check that the type publishes its likers.
    """
    kind = get_type(item_type)
    canonical = kind.canonical(item_id)
    if kind.hidden_from(viewer, [canonical]) or not existing(item_type, [canonical]):
        raise ItemNotFound
    return Likers(type_name=item_type, item_id=canonical).page(cursor, limit)


def history(
    user: Any,
    *,
    item_type: str | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    viewer: Any = None,
) -> Page[Liked]:
    """Give what a user likes, newest first, unsynced changes included.

    Items that are hidden from the viewer, by default that user, are left out.
    """
    if user.pk is None:
        raise UserNotFound
    types = [get_type(item_type)] if item_type else all_types()
    return History(str(user.pk), types, viewer=viewer or user).page(cursor, limit)


def ranking(
    viewer: Any,
    item_type: str,
    *,
    period: str = "day",
    day: date | None = None,
    limit: int = rankings.SIZE,
) -> list[Ranked]:
    """Give the most liked items as of the last sync, at most 100, with ties in the order of ids.

    The period is `day`, `week` (the 7 days that end with `day`, by default today) or `all`.
    It is for the caller to check that the type publishes its rankings.
    """
    kind = get_type(item_type)
    top = rankings.ranking(kind, period, day or day_of(timezone.now()))
    hidden = kind.hidden_from(viewer, [item_id for item_id, _ in top])
    shown = [Ranked(item_type, item_id, count) for item_id, count in top if item_id not in hidden]
    return shown[: min(limit, rankings.SIZE)]


def hot_items(limit: int = 10) -> list[HotItem]:
    """Give the items that were read and changed most in the last one to two minutes."""
    return hottest(limit)


def with_thumb_count(
    queryset: Rows, item_type: str | None = None, *, name: str = "like_count"
) -> Rows:
    """Annotate a registered model's rows with their stored count, to order or filter by.

    It costs an index lookup per row. To order a large table, index a `count_field` instead.
    """
    kind = get_type(item_type) if item_type else type_of(queryset.model)
    if kind.key is None or kind not in types_of(queryset.model):
        raise ImproperlyConfigured(f"{queryset.model._meta.label} is not of type {kind.name!r}.")
    item_id = models.Func(
        models.OuterRef("pk"),
        template=as_id(kind.key, "%(expressions)s"),
        output_field=models.CharField(),
    )
    counts = ThumbCount.objects.filter(item_type=kind.name, item_id=item_id).values("count")
    return queryset.annotate(**{name: Coalesce(models.Subquery(counts), 0)})
