"""The most liked items in MySQL, by count and then by id."""

from collections.abc import Iterable, Sequence
from datetime import date

from thumbs.db import sql
from thumbs.lists.query import select
from thumbs.models import DailyCount, ThumbCount

Top = list[tuple[str, int]]  # Item id, count.

_DEPTHS = (2, 10)  # How far to look into each day, as multiples of the size asked for.


def in_order(counts: Iterable[tuple[str, int]]) -> Top:
    return sorted(counts, key=lambda each: (-each[1], each[0]))


def of_all_time(type_name: str, size: int) -> Top:
    return select(
        f"""
        SELECT item_id, count FROM {sql.table(ThumbCount)} FORCE INDEX (thumbcount_top)
        WHERE item_type = %s AND count > 0 ORDER BY count DESC, item_id LIMIT %s
        """,
        type_name,
        size,
    )


def of_days(type_name: str, days: Sequence[date], size: int) -> Top:
    """Rank by the sum over consecutive days, reading only the top of each day if that settles it.

    An item in no day's top has at most the sum of the tops' last counts. If enough of the items
    that are in one beat that sum, no other can rank.
    """
    if len(days) == 1:
        return _of_day(type_name, days[0], size)
    for depth in (size * factor for factor in _DEPTHS):
        tops = [_of_day(type_name, day, depth) for day in days]
        best = _totals(type_name, {item_id for top in tops for item_id, _ in top}, days)[:size]
        unseen_at_most = sum(top[-1][1] for top in tops if len(top) == depth)
        if not unseen_at_most or (len(best) == size and best[-1][1] > unseen_at_most):
            return best
    return _of_every_item(type_name, days, size)


def _of_day(type_name: str, day: date, size: int) -> Top:
    return select(
        f"""
        SELECT item_id, count FROM {sql.table(DailyCount)} FORCE INDEX (dailycount_top)
        WHERE item_type = %s AND day = %s AND count > 0 ORDER BY count DESC, item_id LIMIT %s
        """,
        type_name,
        day,
        size,
    )


def _totals(type_name: str, item_ids: Iterable[str], days: Sequence[date]) -> Top:
    # A lookup per item and day. A range of days would read each item's whole past.
    totals = sql.run(
        f"""
        SELECT j.item_id, CAST(SUM(c.count) AS SIGNED) FROM {sql.rows(**sql.ITEM, day="DATE")}
        STRAIGHT_JOIN {sql.table(DailyCount)} c FORCE INDEX (PRIMARY)
            ON {sql.same_item("c")} AND c.day = j.day
        GROUP BY j.item_id
        """,
        [(type_name, item_id, day) for item_id in item_ids for day in days],
    )
    return in_order(total for total in totals if total[1])


def _of_every_item(type_name: str, days: Sequence[date], size: int) -> Top:
    return select(
        f"""
        SELECT item_id, CAST(SUM(count) AS SIGNED) AS total
        FROM {sql.table(DailyCount)} FORCE INDEX (dailycount_top)
        WHERE item_type = %s AND day BETWEEN %s AND %s AND count > 0
        GROUP BY item_id ORDER BY total DESC, item_id LIMIT %s
        """,
        type_name,
        min(days),
        max(days),
        size,
    )
