"""Asking the database who is behind some operations."""

from collections.abc import Sequence

from thumbs.access import callers
from thumbs.cache.operations import Operation
from thumbs.cache.writing import Write
from thumbs.db import details
from thumbs.errors import ItemNotFound


def verify(operations: Sequence[Operation], *, remember: bool = True) -> None:
    """Fail those whose claims are refused. A host's new user gets no row for a made-up id."""
    checked = [each for each in operations if isinstance(each, Write) and each.item_type.listed]
    unlisted = details.unlisted(each.item for each in checked)
    for write in checked:
        write.caller.writes = write.item not in unlisted
    callers.verify([each.caller for each in operations], remember=remember)
    for each in operations:
        if each.caller.refusal:
            each.fail(each.caller.refusal)
    for write in checked:
        if not (write.done or write.caller.person.id):
            write.fail(ItemNotFound())
