"""Finding a ranking's first places: by an index, by summing if it is small, or else on its board.

The worker makes today's boards, and tomorrow's before midnight. Any other is made when first read.
Summing holds no lock. Meanwhile a draft, which is a board that began empty, follows the changes.
"""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import lru_cache
from math import inf
from threading import TIMEOUT_MAX, Lock
from time import monotonic

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from thumbs.conf import conf
from thumbs.db import groups, rankings
from thumbs.db.dialect import sql
from thumbs.db.locks import sole
from thumbs.errors import Overloaded
from thumbs.models import Board, UnrankedChange
from thumbs.registry import ItemType, all_types, stored_type
from thumbs.sync import boards
from thumbs.sync.days import Change
from thumbs.values.batches import batched
from thumbs.values.rankings import DAYS, EVER, PERIODS, Place, Ranking, Top
from thumbs.values.times import day_of

SIZE = 100
SIZE_WITH_HOOK = 500  # So that a ranking is still full after the hook has hidden some of it.
SMALL = 3_000  # The most daily counts that a read sums with no board.
LARGEST_GROUPS = 50  # Of each type. The worker makes their boards too.
AHEAD = timedelta(minutes=30)
PAST_KEPT = timedelta(days=7)
PATIENCE = 10  # Seconds, after which a reader leaves a sum to the worker.
_LOOKUP = 3  # Finding an item costs as much as reading this many of its days.
_IDS_AT_ONCE = 9_000
_MANY_NOTES = 300
_GROUPS_SECONDS = 600

_summing = Lock()


def size_of(item_type: ItemType) -> int:
    return SIZE_WITH_HOOK if item_type.hides else SIZE


def first(ranking: Ranking, size: int) -> list[Place]:
    if not ranking.group and ranking.period in {"day", "all"}:
        return rankings.first(ranking, size)
    if (top := _on_board(ranking, size) or _if_small(ranking, size)) is None:
        if connection.in_atomic_block:  # Which would hold the lock until it ends.
            transaction.on_commit(lambda: _make_once(ranking, size), robust=True)
            top = _summed(ranking, size)
        else:
            top = _make_once(ranking, size)
    return top.places[:size]


def prepare(*, budget: float) -> None:
    """Make the boards that are due, and begin none after `budget` seconds."""
    boards.catch_up()
    deadline = monotonic() + budget
    if due := dict(_due()):
        with sole("boards") as alone:  # Other runs go on with the sync.
            for ranking, size in due.items() if alone else ():
                _make(ranking, size)
                if monotonic() > deadline:
                    return


def sum_again() -> None:
    """Repair the boards that are worth keeping, and drop the rest."""
    today = day_of(timezone.now())
    wanted = {ranking for item_type in all_types() for ranking in _wanted(item_type)}
    for board in Board.objects.defer("places"):
        is_recent = not board.group and today - PAST_KEPT <= board.day <= today
        if not board.is_draft and (is_recent or board.ranking in wanted):
            _make(board.ranking, board.size)
        else:
            with transaction.atomic():
                rankings.lock()
                board.delete()


def _boards(ranking: Ranking) -> QuerySet[Board]:
    return Board.objects.filter(**ranking._asdict())


def _on_board(ranking: Ranking, size: int) -> Top | None:
    # Notes are read first, so that none goes unseen by being taken in between the two reads.
    changes = _noted(ranking.item_type) if conf().direct else []
    if not (board := _boards(ranking).filter(is_draft=False).first()):
        return None
    boards.preview(board, changes)
    return top if (top := board.top).has(size) else None


def _noted(type_name: str) -> list[Change]:
    notes = UnrankedChange.objects.filter(item_type=type_name)
    if len(found := notes[: _MANY_NOTES + 1]) > _MANY_NOTES:
        transaction.on_commit(boards.catch_up, robust=True)  # At once, if there is no transaction.
        found = notes.all()
    return [note.change for note in found]


def _if_small(ranking: Ranking, size: int) -> Top | None:
    if not ranking.group:
        is_large = rankings.has_over(ranking, SMALL)
        return None if is_large else Top.of(rankings.first(ranking, size + 1), size)
    most = _small_group(ranking.period)
    if (ids := groups.members(stored_type(ranking.item_type), ranking.group, most)) is not None:
        return Top.of(rankings.places_of(ranking, ids), size)
    return None if rankings.has_over(ranking, 0) else Top([], is_whole=True)


def _small_group(period: str) -> int:
    return SMALL // (DAYS.get(period, 1) + _LOOKUP)


def _summed(ranking: Ranking, size: int, deadline: float = inf) -> Top:
    def everyone() -> Iterator[Place]:
        for part in _parts(ranking, size + 1):
            if monotonic() > deadline:
                raise Overloaded
            yield from part

    return Top.of(everyone(), size)


def _parts(ranking: Ranking, size: int) -> Iterator[Iterable[Place]]:
    if not ranking.group:
        return rankings.first_by_parts(ranking, size)
    ids = groups.members(stored_type(ranking.item_type), ranking.group) or []
    return (rankings.places_of(ranking, some) for some in batched(sorted(ids), _IDS_AT_ONCE))


def _make_once(ranking: Ranking, size: int) -> Top:
    """Make a board for a reader. A process sums one at a time, however many ask."""
    seconds = TIMEOUT_MAX if conf().direct else PATIENCE  # Direct mode may have no worker.
    deadline = monotonic() + seconds
    if not _summing.acquire(timeout=seconds):
        raise Overloaded
    try:
        return _on_board(ranking, size) or _make(ranking, size, deadline)
    except DatabaseError as error:
        if sql.fault(error) != "read_only":
            raise
        return _summed(ranking, size, deadline)
    finally:
        _summing.release()


def _make(ranking: Ranking, size: int, deadline: float = inf) -> Top:
    """Sum a ranking, and store its board. If this is cut short, the worker finds the draft."""
    with transaction.atomic():
        rankings.lock()
        draft, _ = Board.objects.get_or_create(
            **ranking._asdict(), is_draft=True, defaults={"size": size}
        )
    summed = _summed(ranking, max(size, draft.size) + Board.SLACK, deadline)
    with transaction.atomic():
        rankings.lock()
        for board in Board.objects.filter(pk=draft.pk, is_draft=True):  # Unless another was first.
            board.size, board.is_draft = max(size, board.size), False
            board.top = _merged(board, summed)
            _boards(ranking).filter(is_draft=False).delete()
            board.save()
    return summed


def _merged(draft: Board, summed: Top) -> Top:
    """Join the best of the items that changed while summing with the best that the sum saw."""
    changed = draft.top
    now = boards.look_up(draft, (each.id for each in summed.places + changed.places))
    top = summed.after(now, draft.room)
    return Top(list(filter(changed.covers, top.places)), top.is_whole and changed.is_whole)


def _due() -> Iterator[tuple[Ranking, int]]:
    for item_type in all_types():
        wanted = list(_wanted(item_type))
        made = Board.objects.filter(
            item_type=item_type.name,
            day__in={each.day for each in wanted},
            group__in={each.group for each in wanted},
            is_draft=False,
        )
        by_ranking = {board.ranking: board for board in made}
        for ranking in wanted:
            if not (board := by_ranking.get(ranking)):
                if ranking.group or rankings.has_over(ranking, SMALL):
                    yield ranking, size_of(item_type)
            elif not board.top.has(board.size + Board.SLACK // 2):
                yield ranking, board.size
    for draft in Board.objects.filter(is_draft=True).defer("places"):
        yield draft.ranking, draft.size


def _wanted(item_type: ItemType) -> Iterator[Ranking]:
    """Give the rankings whose boards nobody should have to wait for."""
    name, now = item_type.name, timezone.now()
    if not rankings.has_over(Ranking(name, "month", day_of(now)), SMALL):
        return
    days = sorted({day_of(now), day_of(now + AHEAD)})
    yield from (Ranking(name, period, day) for day in days for period, n in DAYS.items() if n > 1)
    for group, members in _largest_groups(item_type, monotonic() // _GROUPS_SECONDS):
        for period in PERIODS:
            if members > _small_group(period):
                yield from (Ranking(name, period, day, group) for day in _ends(period, days))


def _ends(period: str, days: list[date]) -> list[date]:
    return [EVER] if period == "all" else days


@lru_cache
def _largest_groups(item_type: ItemType, _turn: float) -> list[tuple[str, int]]:
    return groups.largest(item_type, LARGEST_GROUPS)
