"""Which items are in a group. `details` answers the other way round."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import BigIntegerField, Count, ForeignKey, IntegerField, Model, QuerySet

from thumbs.models import ItemDetail
from thumbs.registry import ItemType
from thumbs.values.details import LONGEST_GROUP


def name_of(item_type: ItemType, group: object) -> str:
    """Give a group's name. The group may be a row that the type's field refers to."""
    if isinstance(group, Model) and isinstance(item_type.group_field, ForeignKey):
        group = getattr(group, item_type.group_field.target_field.attname)
    return "" if group is None else str(group)


def members(item_type: ItemType, group: str, most: int | None = None) -> list[str] | None:
    """Give the ids of a group's items, or None if there may be more than `most`."""
    rows, key, column = _rows(item_type)
    field = rows.model._meta.get_field(column)
    while field.is_relation:
        field = field.target_field
    try:
        value = field.to_python(group)
        if isinstance(field, IntegerField):  # Some databases fail on a number out of range.
            BigIntegerField().run_validators(value)
    except ValidationError:
        return []
    found = rows.filter(**{column: value}).values_list(key, column)
    found = found if most is None else found[: most + 1]
    if most is not None and len(found) > most:
        return None
    return [str(each) for each, name in found if str(name) == group]  # A collation may be lax.


def largest(item_type: ItemType, number: int) -> list[tuple[str, int]]:
    """Give the groups with the most items, and how many. It reads the group of every item."""
    rows, _, column = _rows(item_type)
    sizes = rows.values_list(column).annotate(thumbs_size=Count("*"))
    found = sizes.order_by("-thumbs_size", column)[:number]
    named = ((str(name), size) for name, size in found if name is not None)
    return [(name, size) for name, size in named if 0 < len(name) <= LONGEST_GROUP]


def _rows(item_type: ItemType) -> tuple[QuerySet[Any], str, str]:
    """Give the rows that say so, with the names of their id and their group."""
    if item_type.key and item_type.group_field:
        return item_type.key.model._base_manager.order_by(), "pk", item_type.group_field.attname
    listed = ItemDetail.objects.filter(item_type=item_type.name)
    return listed.none() if item_type.key else listed, "item_id", "group"
