"""Storing what a host says of its external items."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from thumbs.conf import conf
from thumbs.db import latches
from thumbs.db.details import rule_of
from thumbs.db.locks import writing
from thumbs.errors import InvalidDetails, InvalidId
from thumbs.items import changes
from thumbs.models import ItemDetail
from thumbs.redis import entries
from thumbs.registry import all_types, stored_type
from thumbs.values.details import Details
from thumbs.values.ids import external_id, user_key
from thumbs.values.items import Item
from thumbs.values.people import directory


def put(item: Item, /, **given: Any) -> Details:
    """List the item, and set those of its details that are given.

    Unless the caller has a transaction, Redis knows when this returns, or it raises Unavailable.
    """
    fields = checked(**given)
    with writing():
        if conf().direct:
            latches.lock_items([item])  # No like that found it open commits later.
        rows = ItemDetail.objects.select_for_update()
        row, created = rows.get_or_create(fields, item_type=item.type, item_id=item.id)
        after = replace(row.details, **fields)
        if after != row.details:
            rows.filter(pk=row.pk).update(**fields)
        changes.follow(item, None if created else row.details, after)
    if not (conf().direct or connection.in_atomic_block):  # Also on a repeat, as after a 503.
        entries.doubt_rules({item: rule_of(stored_type(item.type), after)})
    return after


def drop(rows: QuerySet[ItemDetail]) -> None:
    with writing():
        for row in rows.select_for_update().order_by("pk"):
            row.delete()
            changes.follow(row.item, row.details, None)


def disown(owner: str | None) -> None:
    """Leave an owner's items with none."""
    rows = ItemDetail.objects.filter(owner=owner)
    if not owner or not rows.exists():
        return
    with writing():
        guarded = [each.name for each in all_types() if not each.self_likes]
        for row in rows.filter(item_type__in=guarded).select_for_update():
            changes.follow(row.item, row.details, replace(row.details, owner=""))
        rows.update(owner="")


def checked(**given: Any) -> dict[str, Any]:
    """Give the details as they are stored, or raise a ThumbsError that says what is wrong."""
    if not given.keys() <= _CHECKS.keys():
        raise InvalidDetails(_("An item has an owner, a group and open, and nothing else."))
    return {name: _CHECKS[name](value) for name, value in given.items()}


def _owner(value: object) -> str:
    if value in (None, ""):
        return ""
    with suppress(InvalidId):
        if type(value) in (str, int):  # Compared exactly, because a bool is an int.
            users = directory()
            return (users.checked if users else user_key().canonical)(str(value))
    raise InvalidDetails(_("The owner is a user's id, or null."))


def _group(value: object) -> str:
    if value in (None, ""):
        return ""
    with suppress(InvalidId):
        if type(value) in (str, int):
            return external_id(str(value))
    raise InvalidDetails(
        _("A group is null, or 1 to 200 printable characters with no space at either end.")
    )


def _open(value: object) -> bool:
    if not isinstance(value, bool):
        raise InvalidDetails(_("Give open as true or false."))
    return value


_CHECKS = {"owner": _owner, "group": _group, "open": _open}
