"""Following the saves of rows that hold their own details."""

from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, models
from django.db.models.signals import post_save, pre_save

from thumbs.db import details
from thumbs.items import changes
from thumbs.registry import ItemType, all_types, type_registered, types_of

_BEFORE = "_thumbs_details"


def connect() -> None:
    type_registered.connect(_watch)
    for item_type in all_types():
        _watch(item_type=item_type)


def _watch(*, item_type: ItemType, **_: Any) -> None:
    for model in apps.get_models():
        if _followed(item_type) and item_type in types_of(model):
            pre_save.connect(_saving, model)
            post_save.connect(_saved, model)


def _saving(
    *, instance: models.Model, using: str, update_fields: Collection[str] | None, **_: Any
) -> None:
    if using == DEFAULT_DB_ALIAS and instance.pk is not None:
        items = [
            item
            for each in types_of(type(instance))
            if _touches(each, update_fields) and (item := each.item_of(instance))
        ]
        vars(instance)[_BEFORE] = details.of(items)


def _touches(item_type: ItemType, saved: Collection[str] | None) -> bool:
    return any(saved is None or f.name in saved or f.attname in saved for f in _followed(item_type))


def _followed(item_type: ItemType) -> list["models.Field[Any, Any]"]:
    """Nothing keeps an owner who may like the item, so a change of theirs needs no following."""
    fields = item_type.detail_fields.items()
    return [field for part, field in fields if part != "owner" or not item_type.self_likes]


def _saved(*, instance: models.Model, **_: Any) -> None:
    """Read the row again, as the instance may hold expressions, or fields that were not saved."""
    before = vars(instance).pop(_BEFORE, {})
    for item, after in details.of(before).items():
        changes.follow(item, before[item], after)
