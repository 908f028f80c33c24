"""The nightly check that rows, stored counts, mirror columns and live counts agree.

It repairs nothing itself. It queues refresh records, which the sync applies like any others.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from thumbs.db import sql, stored
from thumbs.models import DailyCount, Deletion, Thumb, ThumbCount
from thumbs.redis import slices
from thumbs.redis.keys import Shard, by_shard, shards
from thumbs.registry import ItemType, all_types, stored_type
from thumbs.sync import deletions, runs
from thumbs.sync.cursors import locked
from thumbs.sync.loop import Loop, Progress
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.records import Record

logger = logging.getLogger(__name__)

STEP = 500
ROWS_PER_REPAIR = 100_000  # The sync recounts under the cursor's lock, so give it little at once.
EXAMPLES = 100
_LIVE_TRIES = 5


@dataclass
class Report:
    checked: int = 0
    drifted: int = 0
    skipped: int = 0  # Live counts that could not be compared, because a slice was being synced.
    examples: list[str] = field(default_factory=list)


class Compensator:
    def __init__(self, *, repair: bool, progress: Progress | None = None) -> None:
        self._repair = repair
        self._progress = progress
        self._reported: set[str] = set()  # Each item or user counts once, whichever pass finds it.
        self.report = Report()

    def run(self) -> Report:
        self._sync()
        for item_type in _types():
            for ids in _item_ids(item_type):
                self._check_stored(item_type, ids)
        for users in _pages(Thumb.objects.all(), "user_id"):
            self._check_users([str(user) for user in users])
        for shard in shards():
            for items in _cached_items(shard):
                self._check_live(shard, items)
        self._sync()
        return self.report

    def _sync(self) -> None:
        if self._repair:
            for shard in shards():
                runs.sync(shard)

    def _check_stored(self, item_type: ItemType, ids: list[str]) -> None:
        items = [Item.of(item_type.name, each) for each in ids]
        existing = stored.counts(items)
        deleting = Deletion.objects.filter(item_type=item_type.name, item_id__in=ids)
        being_deleted = set(deleting.values_list("item_id", flat=True))
        wrong: list[Item] = []
        rows_to_recount = 0
        for n, rows, count, daily, mirror, days_off in _figures(item_type, ids):
            item = items[n - 1]
            if item not in existing:
                if ids[n - 1] not in being_deleted and (rows or count or daily):
                    self._found(item, f"gone, but {rows} rows and a count of {count} remain")
                    self._mend(deletions.item_deleted, item)
            elif days_off or not rows == count == daily == (rows if mirror is None else mirror):
                days = f"{daily}{', on other dates' if days_off else ''}"
                self._found(item, f"{rows} rows, count {count}, days {days}, mirror {mirror}")
                if rows_to_recount + rows > ROWS_PER_REPAIR:
                    self._refresh(wrong)
                    wrong, rows_to_recount = [], 0
                wrong.append(item)
                rows_to_recount += rows
        self._refresh(wrong)
        self.report.checked += len(ids)
        if self._progress:
            self._progress(len(ids))

    def _check_users(self, users: list[str]) -> None:
        if absent := stored.absent_users(users):
            absent -= set(
                Deletion.objects.filter(user_id__in=absent).values_list("user_id", flat=True)
            )
        for user in absent:
            self._found(f"user {user}", "gone, but rows remain")
            self._mend(deletions.user_deleted, user)

    def _check_live(self, shard: Shard, items: list[Item]) -> None:
        """Compare between two slices, when a live count is the stored one plus the net change."""
        for _ in range(_LIVE_TRIES):
            with locked(shard) as cursor:
                implied = slices.implied_counts(shard, cursor.slice_id, items)
                counts = stored.counts(items)
            if implied is not None or not self._repair:
                break
            Loop(shard, seal=False).drain()
        if implied is None:
            self.report.skipped += len(items)
            return
        wrong = []
        for item, live in zip(items, implied, strict=True):
            if live is not None and counts.get(item, live) != live:
                self._found(item, f"count {counts[item]}, but Redis has {live}")
                wrong.append(item)
        # The release of any record corrects its item's live count. This one names no real user,
        # and so spares the sync a recount.
        self._refresh(wrong, user="-")

    def _found(self, subject: str, fault: str) -> None:
        if subject not in self._reported:
            self._reported.add(subject)
            self.report.drifted += 1
            if len(self.report.examples) < EXAMPLES:
                logger.warning("Drift in %s: %s.", subject, fault)
                self.report.examples.append(f"{subject}: {fault}")

    def _mend(self, action: Callable[[Any], None], subject: str) -> None:
        if self._repair:
            action(subject)

    def _refresh(self, items: list[Item], user: str = "") -> None:
        if self._repair:
            for shard, own in by_shard(items).items():
                runs.store(shard, [Record(item, user) for item in own])


def _types() -> set[ItemType]:
    names = ThumbCount.objects.values_list("item_type", flat=True).distinct()
    return {*all_types(), *map(stored_type, names)}


def _item_ids(item_type: ItemType) -> Iterator[list[str]]:
    """Give each item that has a count; then those with rows, days or a mirror but no count."""
    counted = ThumbCount.objects.filter(item_type=item_type.name)
    yield from _pages(counted, "item_id")

    others = [
        _pages(Thumb.objects.filter(item_type=item_type.name), "item_id"),
        _pages(DailyCount.objects.filter(item_type=item_type.name), "item_id"),
    ]
    if mirror := item_type.count_field:
        others.append(_pages(mirror.model._base_manager.exclude(**{mirror.name: 0}), "pk"))
    for pages in others:
        for page in pages:
            ids = set(map(str, page))
            ids -= set(counted.filter(item_id__in=ids).values_list("item_id", flat=True))
            if ids:
                yield sorted(ids)


def _pages(rows: QuerySet[Any], column: str) -> Iterator[list[Any]]:
    values = rows.order_by(column).values_list(column, flat=True).distinct()
    page = list(values[:STEP])
    while page:
        yield page
        page = list(values.filter(**{f"{column}__gt": page[-1]})[:STEP])


def _figures(item_type: ItemType, ids: list[str]) -> Sequence[tuple[Any, ...]]:
    """Give each item's rows, count, sum of daily counts, mirror, and a checksum of their dates.

    It is one statement, and so sees one moment.
    """
    source, values = stored.item_rows(item_type, ids)
    mirror = "NULL"
    if column := item_type.count_field:
        mirror = f"""(
            SELECT m.{sql.quoted(str(column.column))} FROM {sql.table(column.model)} m
            WHERE m.{sql.key_column(column.model)} = j.pk)"""
    same = sql.same_item("t")
    return sql.run(
        f"""
        SELECT j.n,
            (SELECT COUNT(*) FROM {sql.table(Thumb)} t FORCE INDEX (thumb_once) WHERE {same}),
            (SELECT COALESCE(SUM(t.count), 0) FROM {sql.table(ThumbCount)} t WHERE {same}),
            (SELECT COALESCE(SUM(t.count), 0) FROM {sql.table(DailyCount)} t FORCE INDEX (PRIMARY)
                WHERE {same}),
            {mirror},
            (SELECT COALESCE(SUM({sql.day_number("t.liked_at")}), 0)
                FROM {sql.table(Thumb)} t FORCE INDEX (thumb_likers) WHERE {same})
            - (SELECT COALESCE(SUM(t.count * DATEDIFF(t.day, '1970-01-01')), 0)
                FROM {sql.table(DailyCount)} t FORCE INDEX (PRIMARY) WHERE {same})
        FROM {source}
        """,
        values,
    )


def _cached_items(shard: Shard) -> Iterator[list[Item]]:
    cursor = "0"
    while True:
        cursor, found = slices.scan(shard, shard.count, cursor)
        yield from batched((Item(key.removeprefix(shard.count)) for key in found), STEP)
        if cursor == "0":
            return
