"""Keyset paging: a page starts after a position, so page 1,000 costs what page 1 does."""

import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.errors import ThumbsError
from thumbs.values.ids import ID_PATTERN, MAX_INTEGER

T = TypeVar("T")
M = TypeVar("M", bound=models.Model)

DEFAULT_LIMIT, MAX_LIMIT = 20, 100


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
    """Give the position that `to_cursor` was given: a whole number or an id for each kind."""
    pattern = ":".join("([0-9]{1,19})" if kind is int else f"({ID_PATTERN})" for kind in kinds)
    match = re.fullmatch(pattern, cursor)
    position = (
        [kind(part) for kind, part in zip(kinds, match.groups(), strict=True)] if match else []
    )
    if not position or any(isinstance(part, int) and part > MAX_INTEGER for part in position):
        raise InvalidCursor
    return position


def page_of(rows: models.QuerySet[M], cursor: str | None, limit: int = DEFAULT_LIMIT) -> Page[M]:
    """Page a queryset that is ordered by integer fields, of which the last is unique."""
    order = [str(field) for field in rows.query.order_by]
    names = [field.lstrip("-") for field in order]
    if cursor:
        position = from_cursor(cursor, *[int] * len(names))
        after = models.Q()
        for n, field in enumerate(order):
            beyond = f"{names[n]}__{'lt' if field.startswith('-') else 'gt'}"
            after |= models.Q(*zip(names[:n], position, strict=False), (beyond, position[n]))
        rows = rows.filter(after)
    found = list(rows[: limit + 1])
    if len(found) <= limit:
        return Page(found, None)
    return Page(found[:limit], to_cursor(*(getattr(found[limit - 1], name) for name in names)))
