"""The queries that keep and check the counts and scores, their days, and the mirror columns."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple
from zlib import crc32

from thumbs.db import stored
from thumbs.db.dialect import sql
from thumbs.db.vendors.base import Table
from thumbs.models import DailyCount, ReactionCount, Thumb, ThumbCount
from thumbs.registry import ItemType
from thumbs.values.items import Item
from thumbs.values.times import QUARTER_MS


class Figures(NamedTuple):
    """All that is stored of an item, summed. A mirror that its type lacks is None."""

    rows: int
    people: int
    daily: int
    mirror: int | None
    days_off: int  # A checksum of dates, which is 0 if all is well.
    weight: int  # Of the rows.
    score: int
    daily_score: int
    score_mirror: int | None
    reactions_off: int

    @property
    def counts_agree(self) -> bool:
        return not self.days_off and {self.people, self.daily, self.mirror} <= {self.rows, None}

    @property
    def scores_agree(self) -> bool:
        scores = {self.score, self.daily_score, self.score_mirror}
        return not self.reactions_off and scores <= {self.weight, None}


def add_to_totals(deltas: Mapping[Item, Sequence[int]]) -> None:
    """Each delta is of the count and of the score."""
    _add(ThumbCount, [(*item.parts, *delta) for item, delta in deltas.items()])


def add_to_days(deltas: Mapping[tuple[Item, date], Sequence[int]]) -> None:
    values = [(*item.parts, day, *delta) for (item, day), delta in deltas.items()]
    _add(DailyCount, values, day=sql.DATE)


def add_to_reactions(deltas: Mapping[tuple[Item, str], int]) -> None:
    values = [(*item.parts, reaction, n, 0) for (item, reaction), n in deltas.items()]
    _add(ReactionCount, values, reaction=sql.TYPE)


def _add(model: Table, values: list[tuple[Any, ...]], **more: str) -> None:
    """Add each row's last two values to its count, which never goes below zero, and its score."""
    source = sql.item_rows(**more, delta=sql.NUMBER, points=sql.NUMBER)
    key, scored = ["item_type", "item_id", *more], model is not ReactionCount
    if gains := [each for each in values if each[-2] > 0 or (each[-1] and not each[-2])]:
        score = {"score": "j.points"} if scored else {}
        sql.run(sql.upsert(source, model, key, {"count": "j.delta", **score}, add=True), gains)
    if losses := [each for each in values if each[-2] < 0]:
        same = " AND ".join(f"m.{column} = j.{column}" for column in key)
        lowered = f"{sql.GREATEST}(m.count + j.delta, 0)"
        score = {"score": "m.score + j.points"} if scored else {}
        sql.run(sql.update(source, model, same, {"count": lowered, **score}, "PRIMARY"), losses)


def drop(items: Iterable[Item]) -> None:
    """Delete all the items' counts."""
    values = [item.parts for item in items]
    for model in (ThumbCount, DailyCount, ReactionCount):
        sql.run(sql.delete(sql.item_rows(), model, "c", sql.same_item("c"), "PRIMARY"), values)


def count_rows(items: Sequence[Item]) -> list[tuple[Item, int, str, int]]:
    """Count the items' likes by quarter of an hour, which is given in ms, and by reaction."""
    quarters = sql.run(
        f"""
        SELECT j.n, {sql.as_ms("t.liked_at")} {sql.DIV} {QUARTER_MS} AS quarter_hour, t.reaction,
            COUNT(*)
        FROM {sql.item_rows()} {sql.join(Thumb, "t", sql.same_item("t"), "thumb_likers")}
        GROUP BY j.n, quarter_hour, t.reaction
        """,
        [item.parts for item in items],
    )
    return [(items[n - 1], q * QUARTER_MS, reaction, count) for n, q, reaction, count in quarters]


def mirror(item_type: ItemType, ids: Iterable[str]) -> None:
    """Copy the items' counts and scores into their type's `count_field` and `score_field`."""
    if key := item_type.key:
        source, values = stored.item_rows(item_type, ids)
        source += f" {sql.left_join(ThumbCount, 'c', sql.same_item('c'), 'PRIMARY')}"
        for column, field in item_type.mirrors.items():
            same, value = sql.same_key(key, field.model), f"COALESCE(c.{column}, 0)"
            columns, index = {str(field.column): value}, sql.primary(field.model)
            sql.run(sql.update(source, field.model, same, columns, index), values)


def figures(
    item_type: ItemType, ids: Sequence[str], weights: Mapping[str, int]
) -> dict[str, Figures]:
    """Give each id's figures. It is one statement, and so sees one moment."""
    source, values = stored.item_rows(item_type, ids)

    def mirrored(column: str) -> str:
        if not item_type.key or not (field := item_type.mirrors.get(column)):
            return "NULL"
        return f"""(
            SELECT m.{sql.quoted(str(field.column))} FROM {sql.table(field.model)} m
            WHERE {sql.same_key(item_type.key, field.model)})"""

    def total(value: str, model: Table = Thumb) -> str:
        index = "thumb_likers" if model is Thumb else "PRIMARY"
        rows = f"{sql.indexed(model, 't', index)} WHERE {sql.same_item('t')}"
        return f"(SELECT COALESCE(SUM({value}), 0) FROM {rows})"

    def by_reaction(numbers: Mapping[str, int], otherwise: int) -> str:
        cases = " ".join(f"WHEN '{name}' THEN {number}" for name, number in numbers.items())
        return f"CASE t.reaction {cases} ELSE {otherwise} END"

    def misdated(each: str, column: str) -> str:
        daily = total(f"t.{column} * {sql.days_since_1970('t.day')}", DailyCount)
        return f"""{total(f"{each} * {sql.day_number('t.liked_at')}")} - {daily}"""

    weight, reactions_off = "NULL", total("t.count", ReactionCount)
    if weights:
        weight = total(by_reaction(weights, 1))
        checksum = by_reaction({name: crc32(name.encode()) >> 8 for name in weights}, 1)
        reactions_off = (
            f"ABS({total(checksum)} - {total(f't.count * {checksum}', ReactionCount)})"
            f" + ABS({misdated(by_reaction(weights, 1), 'score')})"
        )
    found = sql.run(
        f"""
        SELECT j.n, {total("1")}, {total("t.count", ThumbCount)}, {total("t.count", DailyCount)},
            {mirrored("count")}, {misdated("1", "count")},
            {weight}, {total("t.score", ThumbCount)}, {total("t.score", DailyCount)},
            {mirrored("score")}, {reactions_off}
        FROM {source}
        """,
        values,
    )
    every = {ids[n - 1]: Figures(*rest) for n, *rest in found}
    return every if weights else {i: f._replace(weight=f.rows) for i, f in every.items()}
