"""The nightly check that rows, stored counts, mirror columns and live counts agree.

It repairs nothing itself. It queues refresh records, which the sync applies like any others.
"""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import QuerySet

from thumbs import reactions
from thumbs.conf import conf
from thumbs.db import stored, tallies
from thumbs.models import DailyCount, Deletion, Thumb, ThumbCount
from thumbs.redis import slices
from thumbs.redis.keys import Shard, by_shard, shards
from thumbs.registry import ItemType, all_types, stored_type
from thumbs.sync import boards, counts, days, deletions, runs, tops
from thumbs.sync.cursors import locked
from thumbs.sync.loop import Loop, Progress
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.records import Record

logger = logging.getLogger(__name__)

STEP = 500
ROWS_PER_REPAIR = 100_000  # The sync recounts under the cursor's lock, so give it little at once.
EXAMPLES = 100
# When more than this share of the liked items of a type, or of the users with likes, seem gone,
# their table is more likely being reloaded. Deleted likes cannot be brought back.
GONE_SHARE = 0.01
_LIVE_TRIES = 5


@dataclass
class Report:
    checked: int = 0
    drifted: int = 0
    skipped: int = 0  # Live counts that could not be compared, because a slice was being synced.
    examples: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # Deletions that wait for an operator's word.


@dataclass(frozen=True)
class Confirmed:
    """Those whose likes go however many of them are gone."""

    types: Collection[str] = ()
    users: bool = False


class Compensator:
    def __init__(
        self, *, repair: bool, progress: Progress | None = None, confirmed: Confirmed | None = None
    ) -> None:
        self._repair = repair
        self._progress = progress
        self._confirmed = confirmed or Confirmed()
        self._reported: set[str] = set()  # Each item or user counts once, whichever pass finds it.
        self.report = Report()

    def run(self) -> Report:
        if self._repair:
            counts.impose_time_zone()
            reactions.impose_weights()
            counts.catch_up_mirrors()
            counts.forget_dropped_mirrors()
        self._sync()
        for item_type in _types():
            self._check_items(item_type)
        self._check_users()
        for shard in () if conf().direct else shards():
            for items in _cached_items(shard):
                self._check_live(shard, items)
        self._sync()
        if self._repair:
            with locked(shards()[0]) if conf().direct else nullcontext():
                boards.catch_up()
                days.sum_again()
            tops.sum_again()
        return self.report

    def _sync(self) -> None:
        if self._repair:
            for shard in shards():
                runs.sync(shard)

    def _check_items(self, item_type: ItemType) -> None:
        name, find = item_type.name, partial(_gone_items, item_type)
        gone = {each for ids in _item_ids(item_type) for each in self._check_stored(item_type, ids)}
        likes = Thumb.objects.filter(item_type=name)
        gone, excess = _look_again(gone, _pages(likes, "item_id"), find)
        if excess and name not in self._confirmed.types:
            self._hold(f"{excess} liked items of the type {name}", f"--delete-gone {name}")
            return
        for item_id in sorted(gone):
            self._found(item := Item.of(name, item_id), "gone, but its likes remain")
            self._mend(deletions.item_deleted, item)

    def _check_stored(self, item_type: ItemType, ids: list[str]) -> set[str]:
        """Check the items that exist. Give the ids of those that are gone and left something."""
        items = [Item.of(item_type.name, each) for each in ids]
        existing = stored.counts(items)
        gone: set[str] = set()
        wrong: list[Item] = []
        rows_to_recount = 0
        palette = reactions.shared_palettes().get(item_type.name)
        weights = palette.weights if palette else {}
        for item_id, figures in tallies.figures(item_type, ids, weights).items():
            item, rows = Item.of(item_type.name, item_id), figures.rows
            if item not in existing:
                if rows or figures.people or figures.daily:
                    gone.add(item_id)
            elif not (figures.counts_agree and figures.scores_agree):
                self._found(item, _describe(figures))
                if rows_to_recount + rows > ROWS_PER_REPAIR:
                    self._refresh(wrong)
                    wrong, rows_to_recount = [], 0
                wrong.append(item)
                rows_to_recount += rows
        self._refresh(wrong)
        self.report.checked += len(ids)
        if self._progress:
            self._progress(len(ids))
        return _gone_items(item_type, list(gone))

    def _check_users(self) -> None:
        def pages() -> Iterator[list[str]]:
            return ([*map(str, page)] for page in _pages(Thumb.objects.all(), "user_id"))

        gone = {user for users in pages() for user in _gone_users(users)}
        gone, excess = _look_again(gone, pages(), _gone_users)
        if excess and not self._confirmed.users:
            self._hold(f"{excess} users with likes", "--delete-gone-users")
            return
        for user in sorted(gone):
            self._found(f"user {user}", "gone, but rows remain")
            self._mend(deletions.user_deleted, user)

    def _check_live(self, shard: Shard, items: list[Item]) -> None:
        """Compare between two slices, when a live count is the stored one plus the net change."""
        for _ in range(_LIVE_TRIES):
            with locked(shard) as cursor:
                implied = slices.implied_counts(shard, cursor.slice_id, items)
                in_mysql = stored.tallies(items)
            if implied is not None or not self._repair:
                break
            Loop(shard, seal=False).drain()
        if implied is None:
            self.report.skipped += len(items)
            return
        wrong = []
        for item, live in zip(items, implied, strict=True):
            if live is not None and in_mysql.get(item, live) != live:
                self._found(item, f"count {in_mysql[item]}, but Redis has {live}")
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

    def _hold(self, subjects: str, option: str) -> None:
        text = f"{subjects} seem gone. To delete their likes, run `compensate_thumbs {option}`."
        logger.warning("%s", text)
        self.report.held.append(text)

    def _mend(self, action: Callable[[Any], object], subject: str) -> None:
        if self._repair:
            action(subject)

    def _refresh(self, items: list[Item], user: str = "") -> None:
        if self._repair:
            for shard, own in by_shard(items).items():
                runs.store(shard, [Record(item, user) for item in own])


def _describe(found: tallies.Figures) -> str:
    if found.counts_agree:
        return (
            f"weights {found.weight}, score {found.score}, days {found.daily_score}, "
            f"mirror {found.score_mirror}{', other reactions' if found.reactions_off else ''}"
        )
    dated = f"{found.daily}{', on other dates' if found.days_off else ''}"
    return f"{found.rows} rows, count {found.people}, days {dated}, mirror {found.mirror}"


def _look_again(
    suspects: set[str], everyone: Iterator[list[str]], find_gone: Callable[[list[str]], set[str]]
) -> tuple[set[str], str]:
    """Give the suspects that are still gone and, if too many seem gone, a text like "7 of 9".

    It is a second pass, since a table may have been emptied or filled in the middle of the first.
    """
    still = {each for page in batched(sorted(suspects), STEP) for each in find_gone(page)}
    if not still:
        return still, ""
    gone, present = set(suspects), 0
    for page in everyone:
        gone |= find_gone(page)
        present += len(set(page) - gone)
    total = present + len(gone)
    allowed = max(total * GONE_SHARE, 1) if present else 0  # In a small table, one but not all.
    return still, f"{len(gone):,} of {total:,}" if len(gone) > allowed else ""


def _gone_items(item_type: ItemType, ids: list[str]) -> set[str]:
    """Give the ids that have no item, and no deletion under way."""
    items = {Item.of(item_type.name, each) for each in ids}
    absent = {item.id for item in items - stored.counts(items).keys()}
    deleting = Deletion.objects.filter(item_type=item_type.name, item_id__in=absent)
    return absent - set(deleting.values_list("item_id", flat=True))


def _gone_users(users: list[str]) -> set[str]:
    absent = stored.absent_users(users)
    deleting = Deletion.objects.filter(user_id__in=absent)
    return absent - set(deleting.values_list("user_id", flat=True))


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
    mirrors = item_type.mirrors.values()
    others += [_pages(each.model._base_manager.exclude(**{each.name: 0}), "pk") for each in mirrors]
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


def _cached_items(shard: Shard) -> Iterator[list[Item]]:
    cursor = "0"
    while True:
        cursor, found = slices.scan(shard, shard.count, cursor)
        yield from batched((Item(key.removeprefix(shard.count)) for key in found), STEP)
        if cursor == "0":
            return
