"""Reading what the database holds of some records, while the chunk before them is being stored."""

import re
from collections.abc import Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from django.db import connection

from thumbs.db import stored
from thumbs.values.ids import ID_PATTERN, TYPE_PATTERN
from thumbs.values.items import Item, Pair
from thumbs.values.records import Record

_is_item = re.compile(f"{TYPE_PATTERN}:{ID_PATTERN}").fullmatch


class MalformedRecord(ValueError):
    pass


class Known(NamedTuple):
    """What the database holds of some records' items, users and pairs."""

    counts: dict[Item, int]
    people: dict[str, str]  # Each one's fingerprint. It is empty if it needs no check.
    rows: dict[Pair, stored.Row]


def look_up(records: Sequence[Record], checked: Set[str] = frozenset()) -> Known:
    """The `checked` users are taken to exist, and to be those who made their records."""
    items, pairs = {each.item for each in records}, [each[:2] for each in records if each.user]
    if not all(map(_is_item, items)):
        raise MalformedRecord("The record names no item.")
    if len(records) == len(pairs) == 1 and (found := stored.one_pair(*pairs[0])):
        (item, user), (count, fingerprint, row) = pairs[0], found
        return Known({item: count}, {user: fingerprint}, {(item, user): row} if row else {})
    users = {user for _, user in pairs}
    people = dict.fromkeys(users & checked, "") | stored.people(users - checked)
    return Known(stored.counts(items), people, stored.rows(pairs))


class LookAhead:
    """Looks one window's chunks up on a second connection, each ahead of its turn.

    That needs no lock: a slice has one record per pair, and only its turn changes that pair's row.
    An item or a user that is deleted meanwhile loses its new rows with the rest.
    """

    def __init__(self) -> None:
        self.checked: set[str] = set()
        self._coming: dict[int, Future[Known]] = {}

    def begin(self, position: int, records: Sequence[Record]) -> None:
        checked = self.checked.intersection(each.user for each in records)
        thread = ThreadPoolExecutor(1, "look-ahead")
        self._coming = {position: thread.submit(_elsewhere, records, checked)}
        thread.shutdown(wait=False)

    def take(self, position: int) -> Known | None:
        """Give None if no look-up was begun for the position, or it failed."""
        coming, self._coming = self._coming.get(position), {}
        return coming.result() if coming and not coming.exception() else None


def _elsewhere(records: Sequence[Record], checked: set[str]) -> Known:
    try:
        return look_up(records, checked)
    finally:
        connection.close()
