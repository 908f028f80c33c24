"""Reading likes."""

from collections.abc import Iterable
from datetime import date
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from thumbs.access.callers import Caller
from thumbs.cache.reading import MAX_ITEMS, Read, begin_read
from thumbs.cache.trips import perform
from thumbs.db import stored
from thumbs.db.sql import as_id
from thumbs.errors import ItemNotFound, UserNotFound
from thumbs.lists import rankings
from thumbs.lists.history import History
from thumbs.lists.hottest import hottest
from thumbs.lists.keyset import DEFAULT_LIMIT, Page
from thumbs.lists.likers import Likers
from thumbs.models import ThumbCount
from thumbs.registry import ItemType, all_types, get_type, type_of, types_of
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.states import HotItem, Liked, Liker, Ranked, State
from thumbs.values.times import day_of

Rows = TypeVar("Rows", bound=models.QuerySet[Any])


def states(user: Any, item_type: str, item_ids: Iterable[object]) -> list[State]:
    """Give the items' states in the order asked, leaving out those absent or hidden from the user.

    The user may be anonymous. The count of a hot item may then be up to a second old.
    """
    kind = get_type(item_type)
    return [
        found for ids in batched(item_ids, MAX_ITEMS) for found in _read(user, kind, ids).answer()
    ]


def state(user: Any, item_type: str, item_id: object) -> State:
    return _read(user, get_type(item_type), [item_id]).only()


def _read(user: Any, item_type: ItemType, item_ids: Iterable[object]) -> Read:
    read = begin_read(user, Caller(Person.of(user)), item_type, item_ids)
    perform([read])
    return read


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
    types = [get_type(item_type)] if item_type else all_types()
    if user.pk is None:
        if not user.is_authenticated:
            raise UserNotFound
        return Page([], None)  # A host's user who has never written.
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
