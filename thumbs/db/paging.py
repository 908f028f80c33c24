"""Paging through stored likes, newest first, along one range of an index."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, Self

from thumbs.db.dialect import sql
from thumbs.models import ReactionCount, Thumb
from thumbs.values.ids import UuidKey, user_key
from thumbs.values.items import Item
from thumbs.values.tallies import PLAIN

_TIME = "liked_at"  # Given and taken in ms.


@dataclass(frozen=True)
class Range:
    """Likes in descending order of some columns. Their values in a row are its place."""

    index: str
    order: tuple[str, ...]
    conditions: tuple[str, ...] = ()
    values: tuple[object, ...] = ()
    sorts_ties: bool = False  # The index has the times in order, but not what follows them.
    sorts_all: bool = False
    last: str = "id"  # The column to give after a row's place.
    # An item whose likes the index has reaction by reaction, so that there is a range for each.
    parted: Item | None = None

    def having(self, **equal: object) -> Self:
        return self._where(" AND ".join(f"{column} = %s" for column in equal), *equal.values())

    def only(self, reaction: str) -> Self:
        return replace(self, parted=None).having(reaction=reaction)

    def cut(self, operator: Literal["<", "<=", ">="], *place: Any) -> Self:
        """Keep the rows whose places compare so with a place, or with the start of one."""
        columns = self.order[: len(place)]
        values = [sql.time(v) if c == _TIME else v for c, v in zip(columns, place, strict=True)]
        condition, params = sql.compare(columns, operator, values)
        return self._where(condition, *params)

    def first(self, size: int, *, skip: int = 0) -> list[tuple[Any, ...]]:
        """Give each row as its place, and then its `last` column."""
        if self.parted:
            parts = [self.only(name).first(skip + size) for name in _reactions_of(self.parted)]
            return sorted(chain(*parts), reverse=True)[skip : skip + size]
        rows = self
        if self.sorts_ties:  # Sort only down to the last time that is needed.
            by_time = replace(self, order=(_TIME,), sorts_ties=False)
            for ms, _ in by_time.first(1, skip=skip + size - 1):
                rows = self.cut(">=", ms)
        place = ", ".join(sql.as_ms(each) if each == _TIME else each for each in self.order)
        return (sql.select if self.sorts_all else sql.select_in_order)(
            f"""
            SELECT {place}, {self.last}
            FROM {sql.indexed(Thumb, "t", self.index)}
            WHERE {" AND ".join(rows.conditions) or "TRUE"}
            ORDER BY {", ".join(f"{each} DESC" for each in self.order)} LIMIT %s OFFSET %s
            """,
            *rows.values,
            size,
            skip,
        )

    def _where(self, condition: str, *values: object) -> Self:
        return replace(self, conditions=(*self.conditions, condition), values=self.values + values)


def recent() -> Range:
    """All likes, by time and key."""
    return Range("thumb_recent", (_TIME, "id"))


def sorted_by_type(rows: Range, type_name: str) -> Range:
    """Those of some recent likes that are of one type. Reading any sorts all of that type."""
    return replace(rows.having(item_type=type_name), index="thumb_likers", sorts_all=True)


def of_item(type_name: str, item_id: str) -> Range:
    """An item's likes, by time and user. MariaDB has its own order of UUIDs, so they go as text."""
    uuids = isinstance(user_key(), UuidKey)
    user = sql.as_id(user_key(), "t.user_id") if uuids else "user_id"
    rows = Range(
        "thumb_likers", (_TIME, user), sorts_ties=uuids, parted=Item.of(type_name, item_id)
    )
    return rows.having(item_type=type_name, item_id=item_id)


def of_user(user: str) -> Range:
    """A user's likes, by type, time and item."""
    rows = Range("thumb_history", ("item_type", _TIME, "item_id"))
    return rows.having(user_id=user_key().to_db(user))


def of_user_and_type(user: str, type_name: str) -> Range:
    """A user's likes of one type, by time and item."""
    return replace(of_user(user), order=(_TIME, "item_id")).having(item_type=type_name)


def _reactions_of(item: Item) -> list[str]:
    held = sql.select(
        f"SELECT reaction FROM {sql.table(ReactionCount)}"
        " WHERE item_type = %s AND item_id = %s AND count > 0",
        *item.parts,
    )
    return [PLAIN, *chain(*held)]
