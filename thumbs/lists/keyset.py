"""Keyset paging: a page starts after a position, so page 1,000 costs what page 1 does."""

import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.db.expressions import beyond
from thumbs.errors import ThumbsError
from thumbs.values.ids import ID_PATTERN, MAX_INTEGER, TYPE_PATTERN

T = TypeVar("T")

DEFAULT_LIMIT, MAX_LIMIT = 20, 100
SIFTED = 20_000


class InvalidCursor(ThumbsError):
    code = "invalid_cursor"
    status = 400
    message = _("The cursor is not one that this list gave out.")


@dataclass
class Page(Generic[T]):
    results: list[T]
    next: str | None  # The cursor of the following page.


def to_cursor(*position: object) -> str:
    return ":".join(map(str, position))


def from_cursor(cursor: str, *kinds: type[int | str]) -> list[Any]:
    """Give the position that `to_cursor` was given: a whole number or an id for each kind.

    Only the last may be an item's id, which can hold colons. Text before it is a type's name.
    """
    texts = [TYPE_PATTERN] * (len(kinds) - 1) + [ID_PATTERN]
    parts = ("[0-9]{1,19}" if kind is int else texts[n] for n, kind in enumerate(kinds))
    match = re.fullmatch(":".join(f"({part})" for part in parts), cursor)
    position = (
        [kind(part) for kind, part in zip(kinds, match.groups(), strict=True)] if match else []
    )
    if not position or any(isinstance(part, int) and part > MAX_INTEGER for part in position):
        raise InvalidCursor
    return position


def page_of(
    rows: models.QuerySet[Any, Any],
    cursor: str | None,
    limit: int = DEFAULT_LIMIT,
    *,
    matching: models.Q | None = None,
) -> Page[Any]:
    """Page a queryset that is ordered by integer fields, of which the last is unique.

    `matching` is a filter that no index serves. A page ends short once it has tried SIFTED rows.
    """
    order = [str(field) for field in rows.query.order_by]
    names = [field.lstrip("-") for field in order]
    if cursor:
        rows = rows.filter(beyond(order, from_cursor(cursor, *[int] * len(names))))
    following = None
    if matching:
        for edge in rows.values_list(*names)[SIFTED - 1 : SIFTED]:
            # Not `exclude`, whose negation MariaDB cannot turn into a range of the index.
            backwards = [field[1:] if field.startswith("-") else f"-{field}" for field in order]
            rows = rows.filter(beyond(backwards, edge, inclusive=True))
            following = to_cursor(*edge)
        rows = rows.filter(matching)
    found = list(rows[: limit + 1])
    if len(found) > limit:
        following = to_cursor(*(getattr(found[limit - 1], name) for name in names))
    return Page(found[:limit], following)
