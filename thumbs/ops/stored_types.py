"""Types that have stored likes but that nothing registers, as after a model was renamed."""

from collections.abc import Collection
from typing import Any

from django.core import checks
from django.db import DEFAULT_DB_ALIAS, DatabaseError, InterfaceError

from thumbs.models import ItemDetail, Thumb, ThumbCount, ViewCount
from thumbs.registry import all_types
from thumbs.sync import deletions
from thumbs.values.items import Item


def unregistered() -> list[str]:
    """It takes one index lookup per stored type, whatever the number of likes."""
    names = Thumb.objects.order_by("item_type").values_list("item_type", flat=True)
    found, name = set(), names.first()
    while name is not None:
        found.add(name)
        name = names.filter(item_type__gt=name).first()
    return sorted(found - {each.name for each in all_types()})


def warning(names: list[str]) -> checks.Warning:
    """Not an error, which would block `migrate` and every command that could put it right."""
    return checks.Warning(
        f"Likes are stored for types that nothing registers: {', '.join(names)}.",
        hint=f'If a model was renamed, keep its old name: register(Model, "{names[0]}"). '
        "An external type belongs in THUMBS_EXTERNAL_TYPES. "
        f"To delete the likes, run `drop_thumb_type {names[0]}`.",
        id="thumbs.W060",
    )


def drop(name: str) -> int:
    """Have the sync remove all likes of a type. Give the number of its items."""
    ids: set[str] = set()
    for rows in (Thumb.objects.all(), ThumbCount.objects.all(), ViewCount.objects.all()):
        ids.update(rows.filter(item_type=name).values_list("item_id", flat=True).distinct())
    for item_id in ids:
        deletions.item_deleted(Item.of(name, item_id))
    ItemDetail.objects.filter(item_type=name).delete()
    return len(ids)


@checks.register(checks.Tags.database)
def check_with_database(
    *, databases: Collection[str] | None = None, **_: Any
) -> list[checks.CheckMessage]:
    """For `migrate` and `check --database`."""
    return _check() if DEFAULT_DB_ALIAS in (databases or ()) else []


@checks.register("thumbs_servers", deploy=True)
def check_for_deployment(
    *, databases: Collection[str] | None = None, **_: Any
) -> list[checks.CheckMessage]:
    """For `serve` and `check --deploy`, unless the other check runs too."""
    return [] if DEFAULT_DB_ALIAS in (databases or ()) else _check()


def _check() -> list[checks.CheckMessage]:
    try:
        names = unregistered()
    except (DatabaseError, InterfaceError):  # No tables yet, or no server. Other checks say so.
        return []
    return [warning(names)] if names else []
