"""Keeping boards exact as counts change. A board holds the first places of one large ranking.

A changed item is summed for each board whose period holds the changed day, and is put on it or
taken off. `thumbs.sync.tops` makes and reads the boards.

All this happens under one lock, so direct writes and changes of group are only noted. The sync and
some direct writes take the notes in.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from thumbs.db import details, rankings
from thumbs.models import Board, UnrankedChange
from thumbs.registry import all_types
from thumbs.sync import days
from thumbs.sync.days import Change
from thumbs.values.items import Item
from thumbs.values.rankings import EVER, Place, Ranking
from thumbs.values.times import day_of

UPKEEP = 5_000  # A board that is not current is dropped after this many changes, as in an import.
NOTES_AT_ONCE = 5_000

_Changed = dict[date | None, set[str]]  # Item ids by day.


def take_in(changes: Sequence[Change]) -> None:
    """Bring the boards and the days' totals in line. Call it in the changes' transaction."""
    if changes:
        rankings.lock()
        days.add(changes)
        for type_name, changed in _by_type(changes).items():
            _follow(type_name, changed)


def note_regrouping(*, item: Item, **_: Any) -> None:
    rankings.note_unranked([(item, None, 0)])


def catch_up() -> None:
    """Take in the changes that were noted."""
    more = UnrankedChange.objects.exists()
    while more:
        with transaction.atomic():
            rankings.lock()
            notes = list(UnrankedChange.objects.order_by("pk")[:NOTES_AT_ONCE])
            take_in([note.change for note in notes])
            rankings.drop_notes(note.pk for note in notes)
        more = len(notes) == NOTES_AT_ONCE


def preview(board: Board, changes: Iterable[Change]) -> None:
    """Bring a board in line without storing it, and so without the lock."""
    if changed := _by_type(changes).get(board.item_type):
        for _, places in _new_places([board], changed):
            board.top = board.top.after(places, board.room)


def look_up(board: Board, ids: Iterable[str]) -> dict[str, Place | None]:
    """Give each item's place in the board's ranking, or None if it has none."""
    found = _new_places([board], {None: set(ids)})
    return next((places for _, places in found), {})


def _by_type(changes: Iterable[Change]) -> dict[str, _Changed]:
    by_type: dict[str, _Changed] = defaultdict(lambda: defaultdict(set))
    for item, day, _ in changes:
        type_name, item_id = item.parts
        by_type[type_name][day].add(item_id)
    return by_type


def _follow(type_name: str, changed: _Changed) -> None:
    since = min(day or date.min for day in changed)
    stored = Board.objects.filter(item_type=type_name)
    boards = list(stored.filter(day__gte=since).defer("places"))
    if not boards:
        return
    if not any(each.name == type_name and each.has_groups for each in all_types()):
        stored.exclude(group="").delete()  # This process may lack the setting that others have.
        boards = [board for board in boards if not board.group]

    today = day_of(timezone.now())
    touched = {board.pk: places for board, places in _new_places(boards, changed)}
    for board in stored.filter(pk__in=touched):
        old = board.top, board.upkeep
        board.top = top = old[0].after(touched[board.pk], board.room)
        if board.day not in {today, today + timedelta(1), EVER}:
            board.upkeep += len(touched[board.pk])
        if board.upkeep > UPKEEP:
            board.delete()
        elif (top, board.upkeep) != old:
            board.save(update_fields=["places", "is_whole", "upkeep"])


def _new_places(
    boards: Sequence[Board], changed: _Changed
) -> Iterator[tuple[Board, dict[str, Place | None]]]:
    """Give each board that the changes touch, with the changed items' places in its ranking."""
    by_period: dict[Ranking, list[Board]] = defaultdict(list)
    for board in boards:
        name = "trending" if board.period == "week" else board.period  # One sum serves both.
        by_period[Ranking(board.item_type, name, board.day)].append(board)
    anywhere = changed.get(None, set())
    groups = _by_group(boards, set().union(*changed.values()))

    for period, own in by_period.items():
        first, last = period.first_day, period.day
        ids = anywhere.union(*(ids for day, ids in changed.items() if day and first <= day <= last))
        members = {board: ids & groups[board.group] for board in own}
        found = rankings.places_of(period, sorted(set().union(*members.values())))
        by_id = {place.id: place for place in found}
        for board, inside in members.items():
            places = [by_id[each] for each in by_id.keys() & inside]
            if board.period == "week":
                places = [Place(each.id, each.score, each.likes, each.score) for each in places]
            if inside or anywhere:  # Which may have left the group.
                yield board, dict.fromkeys(inside | anywhere) | {each.id: each for each in places}


def _by_group(boards: Sequence[Board], ids: set[str]) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = defaultdict(set, {"": ids})
    if any(board.group for board in boards):
        items = [Item.of(boards[0].item_type, each) for each in sorted(ids)]
        for item, group in details.groups_of(items).items():
            groups[group].add(item.id)
    return groups
