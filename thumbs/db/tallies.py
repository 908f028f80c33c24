"""The queries that keep and check the counts, the daily counts and the mirror columns."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from thumbs.db import stored
from thumbs.db.dialect import sql
from thumbs.models import DailyCount, Thumb, ThumbCount
from thumbs.registry import ItemType
from thumbs.values.items import Item
from thumbs.values.times import QUARTER_MS


def add_to_totals(deltas: Mapping[Item, int]) -> None:
    _add(ThumbCount, [(*item.parts, n) for item, n in deltas.items()])


def add_to_days(deltas: Mapping[tuple[Item, date], int]) -> None:
    _add(DailyCount, [(*item.parts, day, n) for (item, day), n in deltas.items()], day=sql.DATE)


def _add(model: type[ThumbCount | DailyCount], values: list[tuple[Any, ...]], **more: str) -> None:
    """Add each row's last value to its count, which never goes below zero."""
    source, key = sql.item_rows(**more, delta=sql.NUMBER), ["item_type", "item_id", *more]
    if gains := [each for each in values if each[-1] > 0]:
        sql.run(sql.upsert(source, model, key, "count", "j.delta", add=True), gains)
    if losses := [each for each in values if each[-1] < 0]:
        same = " AND ".join(f"m.{column} = j.{column}" for column in key)
        lowered = f"{sql.GREATEST}(m.count + j.delta, 0)"
        sql.run(sql.update(source, model, same, "count", lowered, "PRIMARY"), losses)


def drop(items: Iterable[Item]) -> None:
    """Delete the items' counts and daily counts."""
    values = [item.parts for item in items]
    for model in (ThumbCount, DailyCount):
        sql.run(sql.delete(sql.item_rows(), model, "c", sql.same_item("c"), "PRIMARY"), values)


def count_rows(items: Sequence[Item]) -> list[tuple[Item, int, int]]:
    """Give the items' number of likes in each quarter of an hour, which is given in ms."""
    quarters = sql.run(
        f"""
        SELECT j.n, {sql.as_ms("t.liked_at")} {sql.DIV} {QUARTER_MS} AS quarter_hour, COUNT(*)
        FROM {sql.item_rows()} {sql.join(Thumb, "t", sql.same_item("t"), "thumb_likers")}
        GROUP BY j.n, quarter_hour
        """,
        [item.parts for item in items],
    )
    return [(items[n - 1], quarter * QUARTER_MS, count) for n, quarter, count in quarters]


def mirror(item_type: ItemType, ids: Iterable[str]) -> None:
    """Copy the items' counts into their type's `count_field`."""
    if (key := item_type.key) and (field := item_type.count_field):
        source, values = stored.item_rows(item_type, ids)
        source += f" {sql.left_join(ThumbCount, 'c', sql.same_item('c'), 'PRIMARY')}"
        same, count = sql.same_key(key, field.model), "COALESCE(c.count, 0)"
        sql.run(
            sql.update(
                source, field.model, same, str(field.column), count, sql.primary(field.model)
            ),
            values,
        )


def figures(item_type: ItemType, ids: Sequence[str]) -> Sequence[tuple[Any, ...]]:
    """Give each item's `j.n`, rows, count, sum of daily counts, mirror, and a checksum of dates.

    It is one statement, and so sees one moment.
    """
    source, values = stored.item_rows(item_type, ids)
    mirrored = "NULL"
    if (key := item_type.key) and (field := item_type.count_field):
        mirrored = f"""(
            SELECT m.{sql.quoted(str(field.column))} FROM {sql.table(field.model)} m
            WHERE {sql.same_key(key, field.model)})"""

    def total(value: str, model: type[Thumb | ThumbCount | DailyCount], index: str) -> str:
        rows = f"{sql.indexed(model, 't', index)} WHERE {sql.same_item('t')}"
        return f"(SELECT COALESCE({value}, 0) FROM {rows})"

    return sql.run(
        f"""
        SELECT j.n,
            {total("COUNT(*)", Thumb, "thumb_once")},
            {total("SUM(t.count)", ThumbCount, "PRIMARY")},
            {total("SUM(t.count)", DailyCount, "PRIMARY")},
            {mirrored},
            {total(f"SUM({sql.day_number('t.liked_at')})", Thumb, "thumb_likers")}
            - {total(f"SUM(t.count * {sql.days_since_1970('t.day')})", DailyCount, "PRIMARY")}
        FROM {source}
        """,
        values,
    )
