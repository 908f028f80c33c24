"""Passing on a change of an item's details, inside the transaction that makes it."""

from thumbs.signals import item_regrouped
from thumbs.values.details import Details
from thumbs.values.items import Item


def follow(item: Item, before: Details | None, after: Details | None) -> None:
    """None stands for an item that is not listed."""
    previous, group = (each.group if each else "" for each in (before, after))
    if group != previous:
        item_regrouped.send(Item, item=item, group=group, previous=previous)
