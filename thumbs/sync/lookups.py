"""Reading what the database holds of some records."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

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
    people = dict.fromkeys(users & checked, "")
    people |= stored.people(users - people.keys())
    return Known(stored.counts(items), people, stored.rows(pairs))
