"""Following the creation and deletion of items and users, by whatever route the ORM takes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from math import inf
from time import monotonic
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.db import DEFAULT_DB_ALIAS, models, transaction
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save

from thumbs.conf import conf
from thumbs.db import latches
from thumbs.errors import Unavailable
from thumbs.models import ThumbCount, ViewCount
from thumbs.ops import erasure
from thumbs.redis import entries, views
from thumbs.registry import ItemType, all_types, stored_type, type_registered, types_of
from thumbs.sync import deletions, direct
from thumbs.sync.cascades import Cascade
from thumbs.values.items import Item

_NUMBERED_AT, _CASCADE = "_thumbs_numbered_at", "_thumbs_in_cascade"


def connect() -> None:
    for model in _with_proxies(get_user_model()):
        post_delete.connect(_user_deleted, model)
    type_registered.connect(_watch)
    for item_type in all_types():
        _watch(item_type=item_type)


def _watch(*, item_type: ItemType, **_: Any) -> None:
    if item_type.key:
        for model in apps.get_models():  # Saving a child sends no signal for its parent.
            if item_type in types_of(model):
                pre_save.connect(_saving_item, model)
                post_save.connect(_item_saved, model)
        for model in _with_proxies(item_type.key.model):
            pre_delete.connect(_deleting, model)
            post_delete.connect(_item_deleted, model)


def _with_proxies(model: type[models.Model]) -> Iterator[type[models.Model]]:
    table = model._meta.concrete_model
    family = [table] if table else []
    while family:
        yield (member := family.pop())
        family += [child for child in member.__subclasses__() if child._meta.proxy]


def _in_own_database(receiver: Callable[..., None]) -> Callable[..., None]:
    """A row with the same key in another database is not the one that was liked."""

    @wraps(receiver)
    def filtered(*, using: str, **signal: Any) -> None:
        if using == DEFAULT_DB_ALIAS:
            receiver(**signal)

    return filtered


def _items(instance: models.Model) -> list[Item]:
    return [item for each in types_of(type(instance)) if (item := each.item_of(instance))]


@_in_own_database
def _saving_item(*, instance: models.Model, **_: Any) -> None:
    if instance.pk is None:
        vars(instance)[_NUMBERED_AT] = monotonic()


@_in_own_database
def _item_saved(*, instance: models.Model, created: bool, **_: Any) -> None:
    """A key that the database just gave out may have likes already, if it went back in time."""

    def tell_redis() -> None:
        with suppress(Unavailable):  # A cached "absent" soon expires anyway.
            for item, age_ms in zip(items, entries.mark_created(items), strict=True):
                if age_ms and age_ms > (monotonic() - numbered_at) * 1000 + 1:
                    deletions.item_deleted(item, vanished=True)
            if numbered_at > -inf:
                views.forget([item for item in items if stored_type(item.type).views])

    numbered_at = vars(instance).pop(_NUMBERED_AT, -inf)
    if created and not conf().direct:
        items = _items(instance)
        transaction.on_commit(tell_redis, robust=True)


@_in_own_database
def _deleting(*, instance: models.Model, origin: object = None, **_: Any) -> None:
    """A child's row goes before its parent's, which is the one that a like locks first."""
    if conf().direct and latches.hold(_items(instance)):
        cascade = vars(instance)[_CASCADE] = Cascade.of(instance if origin is None else origin)
        cascade.expect(instance)


@_in_own_database
def _item_deleted(*, instance: models.Model, **_: Any) -> None:
    """A parent's row has a signal of its own, unless `keep_parents` spares it."""
    cascade, items = vars(instance).pop(_CASCADE, None), []
    for each in types_of(type(instance)):
        if each.key and each.key.model._meta.concrete_model is instance._meta.concrete_model:
            item = each.item_of(instance)
            if item and (not cascade or _has_counts(item)):
                deletions.item_deleted(item)
                items.append(item)
    if cascade:
        cascade.deleted(instance, items)


def _has_counts(item: Item) -> bool:
    tables = (ThumbCount, ViewCount)
    return any(e.objects.filter(item_type=item.type, item_id=item.id).exists() for e in tables)


@_in_own_database
def _user_deleted(*, instance: models.Model, **_: Any) -> None:
    if conf().direct:
        latches.shut_out(str(instance.pk))
    direct.follow_deletion(deletions.user_deleted(str(instance.pk)))
    erasure.forget(instance)
