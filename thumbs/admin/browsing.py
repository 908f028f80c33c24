"""Pages of thumbs, newest first, whose cost does not grow with the table.

A page is merged from ranges of indexes, each of which is already in order of time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from heapq import merge
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone

from thumbs.admin import search
from thumbs.db import sql
from thumbs.lists import keyset
from thumbs.models import DailyCount, Thumb
from thumbs.registry import all_types
from thumbs.values.times import EPOCH, day_of, from_stamp

SIFTED = 5_000  # The most rows of other types to read past.

Condition = tuple[str, Sequence[Any]]


class Entry(NamedTuple):
    liked_at: datetime
    range_number: int
    tie: object
    pk: int


@dataclass(frozen=True)
class Range:
    index: str
    tie: str  # The column that follows the time in the index.
    conditions: Sequence[Condition] = ()

    def where(self, *conditions: Condition) -> "Range":
        return replace(self, conditions=(*self.conditions, *conditions))

    def cut(self, operator: str, time: datetime, tie: object) -> "Range":
        """Keep the rows before (`<`) or from (`>`) a place in the index."""
        of_tie = "<" if operator == "<" else ">="
        clause = f"(liked_at {operator} %s OR liked_at = %s AND {self.tie} {of_tie} %s)"
        return self.where((clause, [_db(time), _db(time), tie]))

    def newest(self, size: int, *, number: int = 0, skip: int = 0) -> list[Entry]:
        clauses = " AND ".join(clause for clause, _ in self.conditions) or "TRUE"
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT liked_at, {self.tie}, id FROM {sql.table(Thumb)}"
                f" FORCE INDEX ({self.index}) WHERE {clauses}"
                f" ORDER BY liked_at DESC, {self.tie} DESC LIMIT %s OFFSET %s",
                [*(value for _, values in self.conditions for value in values), size, skip],
            )
            rows = cursor.fetchall()
        return [Entry(time.replace(tzinfo=UTC), number, tie, pk) for time, tie, pk in rows]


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
    bounds = [
        (f"liked_at {operator} %s", [_db(time)])
        for operator, time in ((">=", since), ("<", before))
        if time
    ]
    ranges = _searched(text, item_type) if text else [Range("thumb_recent", "id")]
    ranges = [_after(cursor, n, each.where(*bounds)) for n, each in enumerate(ranges)]
    if item_type and not text:
        entries = _of_type(ranges[0], item_type, size + 1)
    else:
        parts = [each.newest(size + 1, number=n) for n, each in enumerate(ranges)]
        entries = list(merge(*parts, key=lambda entry: entry[:2], reverse=True))

    following = None
    if len(entries) > size:
        last = entries[size - 1]
        stamp = (last.liked_at - EPOCH) // timedelta(microseconds=1)
        following = keyset.to_cursor(stamp, last.range_number, last.tie)
    return keyset.Page(list(dict.fromkeys(entry.pk for entry in entries[:size])), following)


def _searched(text: str, only_type: str) -> list[Range]:
    names = [only_type] if only_type else [each.name for each in all_types()]
    return [
        Range("thumb_history", "item_id", [("user_id = %s AND item_type = %s", [user, name])])
        for user in search.users(text)
        for name in names
    ] + [
        Range("thumb_likers", "user_id", [("item_type = %s AND item_id = %s", item)])
        for item in search.items(text)
        if item[0] in names
    ]


def _after(cursor: str, number: int, rows: Range) -> Range:
    """Rows of the same time are listed range by range, from the last."""
    if not cursor:
        return rows
    stamp, last_number, tie = keyset.from_cursor(cursor, int, int, str)
    time = from_stamp(stamp)
    if number == last_number:
        return rows.cut("<", time, tie)
    return rows.where((f"liked_at {'<=' if number < last_number else '<'} %s", [_db(time)]))


def _of_type(recent: Range, item_type: str, size: int) -> list[Entry]:
    """No index has a type in order of time, so look where its latest rows are likely to be.

    They are among the latest of all, or among those before its last day ended. If not, the type
    is mostly a rare one, whose rows are quickly sorted.
    """
    of_type: Condition = ("item_type = %s", [item_type])
    entries = _sift(recent, of_type, size)
    if entries is None and (end := _end_of_last_day(item_type, recent.newest(1)[0].liked_at)):
        entries = _sift(recent.where(("liked_at < %s", [_db(end)])), of_type, size)
    if entries is None:
        entries = replace(recent.where(of_type), index="thumb_likers").newest(size)
    return entries


def _sift(rows: Range, wanted: Condition, size: int) -> list[Entry] | None:
    """Give the newest of the wanted rows, or None if that would mean reading too many others."""
    for edge in rows.newest(1, skip=SIFTED):
        entries = rows.where(wanted).cut(">", edge.liked_at, edge.tie).newest(size)
        return entries if len(entries) == size else None
    return rows.where(wanted).newest(size)


def _end_of_last_day(item_type: str, until: datetime) -> datetime | None:
    days = DailyCount.objects.filter(item_type=item_type).values_list("day", flat=True)
    if day := days.filter(day__lte=day_of(until)).order_by("-day").first():
        return midnight(day + timedelta(days=1))
    return EPOCH if days.exists() else None


def midnight(day: date) -> datetime:
    return datetime.combine(day, datetime.min.time(), timezone.get_default_timezone())


def _db(time: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(time)
