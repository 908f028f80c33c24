"""Stored likes, newest first, read from one range of an index."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from thumbs.db import sql
from thumbs.lists.query import select
from thumbs.models import Thumb

Row = tuple[int, Any]  # The time of the like in ms, and the id that breaks ties.


@dataclass(frozen=True)
class Range:
    """The rows with given values in the columns that come before `liked_at` in an index."""

    index: str
    equal: Mapping[str, object]
    tiebreak: str  # SQL for an id that MySQL orders as Python does.

    def newest(self, size: int, *, until: int, below: object = None) -> list[Row]:
        """Give the first rows up to a time. With `below`, only lesser ids of that very time."""
        found: list[Row] = []
        if below is not None:
            found, until = self._tied(size, until, below), until - 1
        if size := size - len(found):
            older = self._select(size + 1, "<=", until, "liked_at")
            if len(older) > size and (edge := older[size][0]) == older[size - 1][0]:
                older = [row for row in older if row[0] > edge] + self._tied(size, edge)
            found += sorted(older, reverse=True)[:size]
        return found

    def _tied(self, size: int, ms: int, below: object = None) -> list[Row]:
        return self._select(size, "=", ms, self.tiebreak, below)

    def _select(
        self, size: int, operator: str, ms: int, order: str, below: object = None
    ) -> list[Row]:
        conditions = {f"{column} = %s": value for column, value in self.equal.items()}
        conditions[f"liked_at {operator} {sql.from_ms('%s')}"] = ms
        if below is not None:
            conditions[f"{self.tiebreak} < %s"] = below
        return select(
            f"""
            SELECT {sql.as_ms("liked_at")}, {self.tiebreak}
            FROM {sql.table(Thumb)} FORCE INDEX ({self.index})
            WHERE {" AND ".join(conditions)} ORDER BY {order} DESC LIMIT %s
            """,
            *conditions.values(),
            size,
        )
