"""Pages of thumbs, newest first, whose cost does not grow with the table.

A page is merged from ranges of indexes, each of which is already in order of time.
"""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from thumbs.admin import search
from thumbs.db import paging
from thumbs.db.paging import Range
from thumbs.lists import keyset
from thumbs.lists.user_cursors import from_user_cursor
from thumbs.models import DailyCount
from thumbs.registry import all_types
from thumbs.values.times import EPOCH, day_of, from_ms, to_ms

SIFTED = 5_000  # The most rows of other types to read past.


class Entry(NamedTuple):
    ms: int
    range_number: int
    tie: object
    pk: int


def page(
    *,
    text: str,
    item_type: str,
    since: datetime | None,
    before: datetime | None,
    cursor: str,
    size: int,
) -> keyset.Page[int]:
    """Give the keys of the thumbs that match a search and filters, any of which may be empty."""
    ranges = _searched(text, item_type) if text else [paging.recent()]
    if since:
        ranges = [each.cut(">=", to_ms(since)) for each in ranges]
    if before:
        ranges = [each.cut("<", to_ms(before)) for each in ranges]
    if cursor:
        ranges = [_after(cursor, n, each) for n, each in enumerate(ranges)]
    if item_type and not text:
        parts = [_of_type(ranges[0], item_type, size + 1)]
    else:
        parts = [each.first(size + 1) for each in ranges]
    found = (Entry(ms, n, tie, pk) for n, part in enumerate(parts) for ms, tie, pk in part)
    entries = sorted(found, key=lambda entry: entry[:2], reverse=True)
    following = keyset.to_cursor(*entries[size - 1][:3]) if len(entries) > size else None
    return keyset.Page(list(dict.fromkeys(entry.pk for entry in entries[:size])), following)


def _searched(text: str, only_type: str) -> list[Range]:
    names = [only_type] if only_type else [each.name for each in all_types()]
    if item := search.item(text):
        return [paging.of_item(*item.parts)] if item.type in names else []
    user = search.user(text)
    return [paging.of_user_and_type(user, name) for name in names] if user else []


def _after(cursor: str, number: int, rows: Range) -> Range:
    """Rows of the same time are listed range by range, from the last."""
    ms, last_number, tie = keyset.from_cursor(cursor, int, int, str)
    if number == last_number:
        if rows.order[-1] in {"id", "user_id"}:  # PostgreSQL compares a number with no other text.
            *_, tie = from_user_cursor(cursor, int, int, int)
        return rows.cut("<", ms, tie)
    return rows.cut("<=" if number < last_number else "<", ms)


def _of_type(recent: Range, item_type: str, size: int) -> list[Any]:
    """No index has a type in order of time, so look where its latest rows are likely to be.

    They are among the latest of all, or among those before its last day ended. If not, the type
    is mostly a rare one, whose rows are quickly sorted.
    """
    found = _sift(recent, item_type, size)
    if found is None and (end := _end_of_last_day(item_type, from_ms(recent.first(1)[0][0]))):
        found = _sift(recent.cut("<", to_ms(end)), item_type, size)
    return paging.sorted_by_type(recent, item_type).first(size) if found is None else found


def _sift(rows: Range, item_type: str, size: int) -> list[Any] | None:
    """Give the type's newest rows, or None if that would mean reading too many others."""
    wanted = rows.having(item_type=item_type)
    for ms, tie, _ in rows.first(1, skip=SIFTED):
        found = wanted.cut(">=", ms, tie).first(size)
        return found if len(found) == size else None
    return wanted.first(size)


def _end_of_last_day(item_type: str, until: datetime) -> datetime | None:
    days = DailyCount.objects.filter(item_type=item_type, count__gt=0).values_list("day", flat=True)
    if day := days.filter(day__lte=day_of(until)).order_by("-day").first():
        return midnight(day + timedelta(days=1))
    return EPOCH if days.exists() else None


def midnight(day: date) -> datetime:
    return datetime.combine(day, datetime.min.time(), timezone.get_default_timezone())
