"""In direct mode, removing together the likes of all the rows that one `delete()` takes."""

from collections.abc import Iterable
from typing import Self

from django.db import transaction
from django.db.models import Model, Q

from thumbs.db import stored
from thumbs.sync import direct
from thumbs.values.batches import batched
from thumbs.values.items import Item

_KEPT_AS = "_thumbs_cascade"
_IDS_AT_ONCE = 500


class Cascade:
    """Django announces every row before it deletes any, so the last one can be told."""

    def __init__(self) -> None:
        self._expected: set[int] = set()
        self._items: list[Item] = []

    @classmethod
    def of(cls, origin: object) -> Self:
        """Give that of the instance or the queryset whose `delete()` was called."""
        return vars(origin).setdefault(_KEPT_AS, cls())

    def expect(self, row: Model) -> None:
        self._expected.add(id(row))

    def deleted(self, row: Model, items: Iterable[Item]) -> None:
        """Take a row's items, whose deletions are in the outbox."""
        self._expected.discard(id(row))
        self._items += items
        if self._expected:  # They never come if they are from an earlier try that failed.
            transaction.on_commit(self._finish, robust=True)
        else:
            self._finish()

    def _finish(self) -> None:
        items, self._items = self._items, []
        for item_type, ids in stored.by_type(items).items():
            for some in batched(ids, _IDS_AT_ONCE):
                direct.follow_deletion(Q(item_type=item_type.name, item_id__in=some))
