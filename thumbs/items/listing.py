"""Storing what a host says of its external items."""

from dataclasses import replace
from typing import Any

from django.db import transaction

from thumbs.items import changes
from thumbs.models import ItemDetail
from thumbs.values.details import Details
from thumbs.values.items import Item


@transaction.atomic
def put(item: Item, **fields: Any) -> Details:
    """List the item, and set those of its details that are given."""
    rows = ItemDetail.objects.select_for_update()
    row, created = rows.get_or_create(fields, item_type=item.type, item_id=item.id)
    before = Details(row.owner, row.group, row.open)
    after = replace(before, **fields)
    if after != before:
        rows.filter(pk=row.pk).update(**fields)
    changes.follow(item, None if created else before, after)
    return after
