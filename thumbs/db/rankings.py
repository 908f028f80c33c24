"""The queries of rankings. They leave out an item whose score in the period is not above zero."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from itertools import chain, starmap

from thumbs.db.dialect import sql
from thumbs.models import DailyCount, DayTotal, RankingLock, ThumbCount, UnrankedChange
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.rankings import DAYS, Place, Ranking

ROWS_AT_ONCE = 100_000
IN_MEMORY = 15_000  # MariaDB groups more ids than this on disk, which is slower than to sort them.
_IN_LIST = 900  # MariaDB makes a join of a longer list, which would read each item's whole past.
_BY_DAY = sql.indexed(DailyCount, "c", "dailycount_top")
_BY_ITEM = sql.indexed(DailyCount, "c", "PRIMARY")
_IN_PERIOD = "item_type = %s AND day BETWEEN %s AND %s"


def first(ranking: Ranking, size: int, hint: str = "") -> list[Place]:
    """Give the first places among all the type's items. Only a day and all time have an index."""
    name, period, day, _ = ranking
    if period == "all":
        return _in_order(sql.indexed(ThumbCount, "c", "thumbcount_top"), size, item_type=name)
    if period == "day":
        return _in_order(_BY_DAY, size, item_type=name, day=day)
    return _summed(ranking, size, hint, _BY_DAY, "count > 0")


def first_by_parts(ranking: Ranking, size: int) -> Iterator[list[Place]]:
    """Give the first places of parts of the type's items, so that no statement runs for long.

    Walking all the type's days in the order of the key costs a tenth as much per row as sorting.
    """
    if not has_over(ranking, ROWS_AT_ONCE):
        yield first(ranking, size, sql.SORT_TO_GROUP if has_over(ranking, IN_MEMORY) else "")
        return
    start = ""
    while end := sql.select_in_order(
        f"SELECT item_id FROM {_BY_ITEM} WHERE item_type = %s AND item_id > %s"
        " ORDER BY item_id LIMIT 1 OFFSET %s",
        ranking.item_type,
        start,
        ROWS_AT_ONCE,
    ):
        ((last,),) = end
        yield _summed(ranking, size, "", _BY_ITEM, "item_id > %s AND item_id <= %s", start, last)
        start = last
    yield _summed(ranking, size, "", _BY_ITEM, "item_id > %s", start)


def _summed(
    ranking: Ranking, size: int, hint: str, table: str, condition: str, *params: str
) -> list[Place]:
    found = sql.select(
        f"""
        SELECT {hint} item_id, {_sums(ranking)} FROM {table} WHERE {_IN_PERIOD} AND {condition}
        GROUP BY item_id HAVING SUM(c.score) > 0 ORDER BY points DESC, item_id LIMIT %s
        """,
        *_period(ranking),
        *params,
        size,
    )
    return list(starmap(Place, found))


def _in_order(table: str, size: int, **equal: object) -> list[Place]:
    found = sql.select_in_order(
        f"""
        SELECT item_id, score AS points, count, score FROM {table}
        WHERE {" AND ".join(f"{column} = %s" for column in equal)} AND count > 0 AND score > 0
        ORDER BY score DESC, item_id LIMIT %s
        """,
        *equal.values(),
        size,
    )
    return list(starmap(Place, found))


def places_of(ranking: Ranking, ids: Iterable[str]) -> Iterator[Place]:
    """Give the places of those of the items that have a score in the period, in no order."""
    for some in batched(ids, _IN_LIST):
        listed = f"item_id IN ({', '.join(['%s'] * len(some))})"
        if ranking.period == "all":
            table = sql.indexed(ThumbCount, "c", "PRIMARY")
            query = f"SELECT item_id, score, count, score FROM {table} WHERE item_type = %s"
            found = sql.select(f"{query} AND {listed}", ranking.item_type, *some)
        else:
            found = sql.select(
                f"""
                SELECT item_id, {_sums(ranking)} FROM {_BY_ITEM}
                WHERE {_IN_PERIOD} AND {listed} GROUP BY item_id
                """,
                *_period(ranking),
                *some,
            )
        yield from (each for each in starmap(Place, found) if each.score > 0)


def _sums(ranking: Ranking) -> str:
    points = "SUM(c.score)"
    if ranking.period == "trending":  # The first day weighs 1, and each twice the one before.
        days = (ranking.first_day + timedelta(n) for n in range(DAYS["trending"]))
        weights = " ".join(f"WHEN c.day = '{day}' THEN {2**n}" for n, day in enumerate(days))
        points = f"SUM(c.score * CASE {weights} END)"
    count, score = sql.as_number("SUM(c.count)"), sql.as_number("SUM(c.score)")
    return f"{sql.as_number(points)} AS points, {count}, {score}"


def _period(ranking: Ranking) -> tuple[str, date, date]:
    return ranking.item_type, ranking.first_day, ranking.day


def has_over(ranking: Ranking, number: int) -> bool:
    """Tell whether the type has more daily counts in the period than that, reading no more."""
    rows = f"FROM {_BY_DAY} WHERE {_IN_PERIOD} AND count > 0 ORDER BY day"
    return bool(
        sql.select_in_order(f"SELECT 1 {rows} LIMIT 1 OFFSET %s", *_period(ranking), number)
    )


def lock() -> None:
    """Hold the lock on the boards and the days' totals until the transaction ends."""
    source = sql.rows(id=sql.NUMBER)
    sql.run(sql.upsert(source, RankingLock, ["id"], {"turns": "1"}, add=True), [(1,)])


def add_to_day_totals(likes: Mapping[tuple[str, date], int]) -> None:
    source = sql.rows(item_type=sql.TYPE, day=sql.DATE, more=sql.NUMBER)
    sql.run(
        sql.upsert(source, DayTotal, ["item_type", "day"], {"likes": "j.more"}, add=True),
        [(*key, more) for key, more in likes.items() if more],
    )


def note_unranked(changed: Iterable[tuple[Item, date | None, int]]) -> None:
    for values in batched(((*item.parts, day, likes) for item, day, likes in changed), _IN_LIST):
        sql.select(
            f"INSERT INTO {sql.table(UnrankedChange)} (item_type, item_id, day, likes)"
            f" VALUES {', '.join(['(%s, %s, %s, %s)'] * len(values))}",
            *chain.from_iterable(values),
        )


def drop_notes(keys: Iterable[int]) -> None:
    """Go by the key. A scan would wait for the notes of transactions that are still open."""
    delete = sql.delete(sql.rows(pk=sql.NUMBER), UnrankedChange, "u", "u.id = j.pk", "PRIMARY")
    sql.run(delete, [(key,) for key in keys])
