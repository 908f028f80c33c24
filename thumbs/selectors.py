"""Reading likes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar, cast

from asgiref.sync import sync_to_async
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.asyncio import async_unsafe

from thumbs import reactions
from thumbs.access.callers import Caller
from thumbs.cache.reading import MAX_ITEMS, Read, begin_read
from thumbs.cache.trips import perform
from thumbs.db import details, stored
from thumbs.db.expressions import as_id, as_keys
from thumbs.errors import InvalidId, ItemNotFound, UserNotFound
from thumbs.lists import liked, rankings
from thumbs.lists.among import LikersAmong
from thumbs.lists.history import History
from thumbs.lists.hottest import hottest
from thumbs.lists.keyset import DEFAULT_LIMIT, Page
from thumbs.lists.likers import Likers
from thumbs.models import Thumb, ThumbCount
from thumbs.registry import ItemType, all_types, get_type, identify, type_of, types_of
from thumbs.values.batches import batched
from thumbs.values.details import Details
from thumbs.values.ids import PrimaryKey
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.states import HotItem, Liked, Liker, Ranked, State
from thumbs.values.tallies import PLAIN
from thumbs.values.times import day_of

Rows = TypeVar("Rows", bound=models.QuerySet[Any])
Instance = TypeVar("Instance", bound=models.Model)


@async_unsafe("Use astates() in async code.")
def states(
    user: Any, item_type: str | Iterable[models.Model], item_ids: Iterable[object] | None = None
) -> list[State]:
    """Give the states of model instances, or of ids of a type, in the order asked.

    Items that are absent or hidden from the user are left out. The user may be anonymous, and the
    count of a hot item may then be up to a second old.
    """
    if not isinstance(item_type, str):
        return [found for *_, found in _of_rows(user, list(item_type)) if found]
    if item_ids is None:
        raise TypeError("Give model instances, or a type's name and ids.")
    kind = get_type(item_type)
    return [
        found for ids in batched(item_ids, MAX_ITEMS) for found in _read(user, kind, ids).answer()
    ]


@async_unsafe("Use astate() in async code.")
def state(user: Any, item_type: str | models.Model, item_id: object = None) -> State:
    kind, item_id = identify(item_type, item_id)
    return _read(user, kind, [item_id]).only()


async def astates(
    user: Any, item_type: str | Iterable[models.Model], item_ids: Iterable[object] | None = None
) -> list[State]:
    return await sync_to_async(states)(user, item_type, item_ids)


async def astate(user: Any, item_type: str | models.Model, item_id: object = None) -> State:
    return await sync_to_async(state)(user, item_type, item_id)


def attach_states(user: Any, objects: Iterable[Instance]) -> list[Instance]:
    """Set each instance's `thumbs` to its state, in one read per type. A hidden one shows 0."""
    listed = list(objects)
    for instance, found in zip(listed, shown_states(user, listed), strict=True):
        instance.thumbs = found  # type: ignore[attr-defined]
    return listed


def shown_states(user: Any, rows: Sequence[Any], item_type: str | None = None) -> list[State]:
    """Give a state for each row, with zeros if it is hidden or no id can name it."""
    shown = []
    for kind, item_id, found in _of_rows(user, rows, item_type):
        shown.append(found or State(kind.name, item_id, False, 0, True))
        if not found and (palette := reactions.palette(kind)):
            palette.describe(shown[-1], {}, PLAIN)
    return shown


def _of_rows(
    user: Any, rows: Sequence[Any], item_type: str | None = None
) -> list[tuple[ItemType, str, State | None]]:
    kinds = {
        model: get_type(item_type) if item_type else type_of(model)
        for model in {row.__class__ for row in rows}
    }
    named = [(kind := kinds[row.__class__], kind.id_of(row)) for row in rows]
    ids: dict[str, list[str]] = defaultdict(list)
    for kind, item_id in named:
        with suppress(InvalidId):
            ids[kind.name] += [kind.canonical(item_id)]
    found = {(name, s.id): s for name, own in ids.items() for s in states(user, name, own)}
    return [(kind, item_id, found.get((kind.name, item_id))) for kind, item_id in named]


def _read(user: Any, item_type: ItemType, item_ids: Iterable[object]) -> Read:
    read = begin_read(user, Caller(Person.of(user)), item_type, item_ids)
    perform([read])
    return read


@async_unsafe
def item(item_type: str | models.Model, item_id: object = None) -> Details:
    """Give an item's owner, group and openness, or raise ItemNotFound if nothing has set them."""
    kind, item_id = identify(item_type, item_id)
    for found in details.of([Item.of(kind.name, kind.canonical(item_id))]).values():
        return found
    raise ItemNotFound


def existing(item_type: str, item_ids: Iterable[str]) -> set[str]:
    """Give those of the canonical ids whose items exist, as the database knows them."""
    found = details.existing([Item.of(item_type, each) for each in item_ids])
    return {item.id for item in found}


@async_unsafe
def likers(
    viewer: Any,
    item_type: str | models.Model,
    item_id: object = None,
    *,
    reaction: str | None = None,
    among: Iterable[Any] | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Liker]:
    """Give the active users who like an item, newest first, unsynced changes included.

    `among` keeps only those of up to 100 users, each an instance, a key or `ext:<id>`.
    It is for the caller to check that the type publishes its likers.
    """
    kind, item_id = identify(item_type, item_id)
    canonical = kind.canonical(item_id)
    if kind.hidden_from(viewer, [canonical]) or not existing(kind.name, [canonical]):
        raise ItemNotFound
    if among is not None:
        return LikersAmong(kind, canonical, reaction, among).page(cursor, limit)
    return Likers(kind, canonical, reaction).page(cursor, limit)


@async_unsafe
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


@async_unsafe
def ranking(
    viewer: Any,
    item_type: str | type[models.Model],
    *,
    period: str = "day",
    day: date | None = None,
    group: object = None,
    limit: int = rankings.SIZE,
) -> list[Ranked]:
    """Give the most liked items as of the last sync, at most 100, with ties in the order of ids.

    The period is `day` (by default today), `week` or `month` (the 7 or 30 days that end with it),
    `trending` (that week, with each day weighing twice the one before) or `all`. A type with
    reactions ranks by score. `group` is a name or, where groups are rows, one or its key.
    It is for the caller to check that the type publishes its rankings.
    """
    kind = get_type(item_type) if isinstance(item_type, str) else type_of(item_type)
    top = rankings.ranking(kind, period, day or day_of(timezone.now()), group)
    hidden = kind.hidden_from(viewer, [place.id for place in top])
    shown = []
    for place in [each for each in top if each.id not in hidden][: min(limit, rankings.SIZE)]:
        shown.append(ranked := Ranked(kind.name, place.id, place.likes))
        if kind.reactions:
            ranked.score = place.score
    return shown


def hot_items(limit: int = 10) -> list[HotItem]:
    """Give the items that were read and changed most in the last one to two minutes."""
    return hottest(limit)


def with_thumb_count(
    queryset: Rows, item_type: str | None = None, *, name: str = "like_count"
) -> Rows:
    """Annotate a registered model's rows with their stored count, to order or filter by.

    It costs an index lookup per row. To order a large table, index a `count_field` instead.
    """
    kind, key = _type_of_rows(queryset, item_type)
    counts = ThumbCount.objects.filter(item_type=kind.name, item_id=_outer_id(key)).values("count")
    return queryset.annotate(**{name: Coalesce(models.Subquery(counts), 0)})


@async_unsafe
def liked_by(user: Any, queryset: Rows, item_type: str | None = None) -> Rows:
    """Narrow a registered model's rows to those that the user likes and may see.

    Unsynced changes are included, as of this call. The rows keep their order.
    """
    kind, key = _type_of_rows(queryset, item_type)
    if user.pk is None:
        return queryset.none()
    column = f"{key.model._meta.pk.attname}__in"
    added, removed = liked.cached(str(user.pk), kind.name)
    likes = Thumb.objects.filter(user_id=user.pk, item_type=kind.name)
    ids = list(likes.values_list("item_id", flat=True)[: stored.HEAVY + 1])
    if len(ids) > stored.HEAVY:  # Too many to list, so each row is looked up.
        is_stored = models.Q(models.Exists(likes.filter(item_id=_outer_id(key))))
    else:
        is_stored = models.Q((column, ids))
    rows = queryset.filter(is_stored | models.Q((column, added)))
    rows = rows.exclude(**{column: as_keys(key, removed)})
    return cast("Rows", kind.visible(user, rows)) if kind.visible else rows


def _type_of_rows(queryset: Rows, item_type: str | None) -> tuple[ItemType, PrimaryKey]:
    kind = get_type(item_type) if item_type else type_of(queryset.model)
    if kind.key is None or kind not in types_of(queryset.model):
        raise ImproperlyConfigured(f"{queryset.model._meta.label} is not of type {kind.name!r}.")
    return kind, kind.key


def _outer_id(key: PrimaryKey) -> models.Func:
    return as_id(key, models.OuterRef(key.model._meta.pk.attname))
