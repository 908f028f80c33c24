"""The calls that change likes, views and items. The admin, commands and other apps use them.

The API's single likes begin in `thumbs.api.views`, and join these at `begin_write`.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from asgiref.sync import sync_to_async
from django.contrib.auth import get_user_model
from django.db.models import Model
from django.utils.asyncio import async_unsafe

from thumbs.access.callers import Caller
from thumbs.cache.trips import perform, perform_in_bulk
from thumbs.cache.viewing import begin_view
from thumbs.cache.writing import Write, begin_write
from thumbs.conf import conf
from thumbs.db import latches
from thumbs.db.locks import writing
from thumbs.errors import NotFound, ThumbsError, UnknownReaction
from thumbs.items import listing
from thumbs.models import ItemDetail
from thumbs.registry import ItemType, all_types, get_type, identify
from thumbs.sync import deletions, direct, merges
from thumbs.values.details import Details
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.states import Outcome, Viewed

# The user or `str(user.pk)`, the type, the id, and whether it is liked or a reaction's name.
Change = tuple[Person | str, str, object, bool | str]


@async_unsafe("Use alike() in async code.")
def like(
    user: Any, item_type: str | Model, item_id: object = None, *, reaction: str | None = None
) -> Outcome:
    """Make the user like a model instance, or an id of a type. A repeat changes nothing.

    A reaction replaces the one that the user held. By default it is the type's first.
    """
    return _set(user, *identify(item_type, item_id), liked=True, reaction=reaction)


@async_unsafe("Use aunlike() in async code.")
def unlike(user: Any, item_type: str | Model, item_id: object = None) -> Outcome:
    """Take the user's like back. It takes effect even if the item is now hidden from them."""
    return _set(user, *identify(item_type, item_id), liked=False)


async def alike(
    user: Any, item_type: str | Model, item_id: object = None, *, reaction: str | None = None
) -> Outcome:
    return await sync_to_async(like)(user, item_type, item_id, reaction=reaction)


async def aunlike(user: Any, item_type: str | Model, item_id: object = None) -> Outcome:
    return await sync_to_async(unlike)(user, item_type, item_id)


def _set(
    user: Any, item_type: ItemType, item_id: object, *, liked: bool, reaction: str | None = None
) -> Outcome:
    write = begin_write(user, Caller(Person.of(user)), item_type, item_id, liked, reaction)
    perform([write])
    return write.answer()


def set_many(
    changes: Sequence[Change], external_ids: Mapping[str, str] | None = None
) -> list[Outcome | ThumbsError]:
    """Make changes in order for a trusted caller, without asking any `visible` hook.

    One that is refused gives its error in its place, and the rest go on. `external_ids`, by
    `str(user.pk)`, spares a query where an external item's owner may not like it.
    """
    places: list[Write | ThumbsError] = []
    for user, type_name, item_id, liked in changes:
        caller = Caller(Person(user) if isinstance(user, str) else user)
        try:
            reaction = liked if isinstance(liked, str) else None
            places.append(Write(caller, get_type(type_name), item_id, bool(liked), True, reaction))
        except (NotFound, UnknownReaction) as error:
            places.append(error)
    writes = [each for each in places if isinstance(each, Write)]
    _hide_trashed(writes)
    _name_actors([each for each in writes if each.guard and each.needs_external_id], external_ids)
    perform_in_bulk(writes)
    return [each.result() if isinstance(each, Write) else each for each in places]


def _hide_trashed(writes: Sequence[Write]) -> None:
    for item_type in all_types():
        if item_type.filters:
            own = [write for write in writes if write.outcome.type == item_type.name]
            trashed = item_type.hidden_from(None, {write.outcome.id for write in own})
            for write in own:
                if write.outcome.liked and write.outcome.id in trashed:
                    write.hide()


def _name_actors(writes: Sequence[Write], external_ids: Mapping[str, str] | None) -> None:
    """Name each user by the host's id, as an external item names its owner."""
    if external_ids is None:
        keys: set[Any] = {user_key().to_db(w.caller.person.id) for w in writes if w.outcome.liked}
        users = get_user_model()._base_manager.filter(pk__in=keys)
        external_ids = {str(user.pk): user.external_id for user in users}
    for write in writes:
        write.act_as(external_ids.get(write.caller.person.id))


@async_unsafe("Use aview() in async code.")
def view(
    user: Any, item_type: str | Model, item_id: object = None, *, visitor: str | None = None
) -> Viewed:
    """Count a view, once per viewer and item in 30 minutes.

    An anonymous user needs `visitor`: any text that tells viewers apart. It is not stored.
    """
    person = Person.of(user)
    if not (person.id or visitor):
        raise TypeError("Give a signed-in user, or a visitor.")
    operation = begin_view(user, Caller(person), *identify(item_type, item_id), visitor)
    perform([operation])
    return operation.answer()


async def aview(
    user: Any, item_type: str | Model, item_id: object = None, *, visitor: str | None = None
) -> Viewed:
    return await sync_to_async(view)(user, item_type, item_id, visitor=visitor)


@async_unsafe
def merge_users(source: Any, target: Any, *, budget: float = inf) -> None:
    """Give the source's likes to the target. A shared one keeps the earlier time.

    After `budget` seconds it raises MergeUnfinished, and the sync does the rest.
    """
    merges.merge(Person.of(source), Person.of(target), budget=budget)


@async_unsafe
def merge_guest(token: str, target: Any, *, budget: float = inf) -> None:
    """Do what `merge_users` does for a guest, whose token then works no more."""
    merges.merge(str(token), Person.of(target), budget=budget)


@async_unsafe
def set_item(item_type: str, item_id: object, /, **details: object) -> Details:
    """List an external item, and set those given of its `owner`, `group` and `open`.

    None clears an owner or a group. In a transaction, the change takes effect with the commit.
    """
    kind = get_type(item_type)
    if not kind.external:
        raise TypeError(f"The details of a {kind.name!r} are its row's own fields.")
    return listing.put(Item.of(kind.name, kind.canonical(item_id)), **details)


def delete_item(item_type: str, item_id: object) -> None:
    """Remove an external item's likes and details. Deleting a model's row does this itself."""
    item = Item.of(item_type, get_type(item_type).canonical(item_id))
    with writing():
        if conf().direct:
            latches.lock_items([item])  # Before its details, as `set_item` does.
        listing.drop(ItemDetail.objects.filter(item_type=item.type, item_id=item.id))
        direct.follow_deletion(deletions.item_deleted(item))
