"""Keeping the stored counts, the daily counts and the mirror columns equal to the rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from thumbs.db import sql, stored
from thumbs.models import DailyCount, Thumb, ThumbCount
from thumbs.values.items import Item
from thumbs.values.times import QUARTER_MS, day_of, from_ms

Delta = tuple[
    Item, int, int
]  # Item, time of the likes in ms, how many came (or went, if negative).


def add(deltas: Iterable[Delta]) -> None:
    """Change the counts by rows that were inserted or deleted."""
    day_of_quarter = cache(lambda quarter: day_of(from_ms(quarter * QUARTER_MS)).isoformat())
    daily: dict[tuple[Item, str], int] = defaultdict(int)
    for item, liked_ms, delta in deltas:
        daily[item, day_of_quarter(liked_ms // QUARTER_MS)] += delta
    totals: dict[Item, int] = defaultdict(int)
    for (item, _), delta in daily.items():
        totals[item] += delta

    _upsert(ThumbCount, sql.ITEM, [(*i.parts, n) for i, n in totals.items() if n])
    _upsert(
        DailyCount,
        {**sql.ITEM, "day": "DATE"},
        [(*item.parts, day, n) for (item, day), n in daily.items() if n],
    )
    _mirror([item for item, n in totals.items() if n])


def recount(items: Collection[Item]) -> None:
    """Make the items' counts anew from their rows."""
    if not items:
        return
    listed = list(items)
    values = [item.parts for item in listed]
    source = sql.rows(**sql.ITEM)
    for model in (ThumbCount, DailyCount):
        sql.run(
            f"DELETE c FROM {source} STRAIGHT_JOIN {sql.table(model)} c FORCE INDEX (PRIMARY)"
            f" ON {sql.same_item('c')}",
            values,
        )
    quarters = sql.run(
        f"""
        SELECT j.n, {sql.as_ms("t.liked_at")} DIV {QUARTER_MS} AS quarter_hour, COUNT(*)
        FROM {source} STRAIGHT_JOIN {sql.table(Thumb)} t FORCE INDEX (thumb_likers)
            ON {sql.same_item("t")}
        GROUP BY j.n, quarter_hour
        """,
        values,
    )
    add((listed[n - 1], quarter * QUARTER_MS, count) for n, quarter, count in quarters)
    _mirror(listed)  # Those with no rows too.


def _upsert(
    model: type[ThumbCount | DailyCount], key: dict[str, str], values: list[tuple[object, ...]]
) -> None:
    table = sql.table(model)
    sql.run(
        f"""
        INSERT INTO {table} ({", ".join(key)}, count)
        SELECT {", ".join(f"j.{column}" for column in key)}, GREATEST(j.delta, 0)
        FROM {sql.rows(**key, delta="BIGINT")}
        ON DUPLICATE KEY UPDATE count = GREATEST({table}.count + j.delta, 0)
        """,
        values,
    )


def _mirror(items: Collection[Item]) -> None:
    for item_type, ids in stored.by_type(items).items():
        if field := item_type.count_field:
            source, values = stored.item_rows(item_type, ids)
            sql.run(
                f"""
                UPDATE {source}
                STRAIGHT_JOIN {sql.table(field.model)} m ON m.{sql.key_column(field.model)} = j.pk
                LEFT JOIN {sql.table(ThumbCount)} c ON {sql.same_item("c")}
                SET m.{sql.quoted(str(field.column))} = COALESCE(c.count, 0)
                """,
                values,
            )
