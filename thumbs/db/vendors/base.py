"""The parts from which queries are built, in standard SQL where there is any.

Rows travel as a parameter, such as JSON, that the server reads as the table `j`. Joining `j` to
a key is an index lookup per row, for one row or for thousands, and costs Python no escaping.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Any, Literal

import orjson
from django.db import connection
from django.db.models import Model

from thumbs.values.ids import PrimaryKey, TextKey, UuidKey
from thumbs.values.times import DAY_MS, from_ms, utc_offsets

Table = type[Model]
Values = Sequence[Sequence[object]]
# A conflict is a deadlock or a lock timeout. What is rejected would be rejected again.
Fault = Literal["not_migrated", "read_only", "too_slow", "conflict", "rejected"]


class Dialect(ABC):
    name: str

    # The types of the columns of `j`. `ID` is ASCII, for a user's id or a digest.
    TYPE = ITEM_ID = ID = UUID = TEXT = "TEXT"
    NUMBER = "BIGINT"
    DATE = "DATE"

    GREATEST = "GREATEST"
    DIV = "/"  # Of whole numbers.
    FOR_UPDATE = "FOR UPDATE"
    FOR_SHARE = "FOR SHARE"
    AS_UPDATE_OF_M = "FOR UPDATE"  # The lock that changing a plain column of the rows `m` takes.
    SKIP_LOCKED = " SKIP LOCKED"
    SEEKS_BY_ROW = True  # Whether an index is entered by `(a, b) < (x, y)`, and not by its ORs.
    SORT_TO_GROUP = ""  # Follows SELECT.

    # Running statements

    def run(self, statement: str, values: Values, *params: Any) -> Sequence[Any]:
        """Run a statement over `rows(...)` and give what it selects. With no values, do nothing."""
        return self.select(statement, orjson.dumps(values).decode(), *params) if values else ()

    def select(self, statement: str, *params: Any) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(statement, params)
            return list(cursor.fetchall()) if cursor.description else []

    def select_in_order(self, statement: str, *params: Any) -> list[Any]:
        """Select the first few rows in the order of an index, however many match."""
        return self.select(statement, *params)

    # Names

    def quoted(self, name: str) -> str:
        return name if name.startswith('"') else f'"{name}"'

    def table(self, model: Table) -> str:
        return self.quoted(model._meta.db_table)

    def key_column(self, model: Table) -> str:
        return self.quoted(str(model._meta.pk.column))

    def indexed(self, model: Table, alias: str, index: str = "") -> str:
        """Name a table, and the index to read it by where the database takes such advice."""
        return f"{self.table(model)} {alias}"

    def primary(self, model: Table) -> str:
        """Name the index of a host's key. MySQL would scan a small table, and lock every row."""
        return "PRIMARY" if model._meta.managed else ""

    # The table `j`

    @abstractmethod
    def rows(self, **columns: str) -> str:
        """Give the FROM clause for rows with these columns. `j.n` numbers them from 1."""

    def item_rows(self, **more: str) -> str:
        return self.rows(item_type=self.TYPE, item_id=self.ITEM_ID, **more)

    def key_type(self, key: PrimaryKey | None) -> str:
        if isinstance(key, TextKey):
            return self._text_type(key)
        return self.UUID if isinstance(key, UuidKey) else self.NUMBER

    def _text_type(self, key: TextKey) -> str:
        """Give a type that leaves a comparison to the column's collation, and so to its index."""
        return "TEXT"

    def same_item(self, alias: str) -> str:
        return f"{alias}.item_type = j.item_type AND {alias}.item_id = j.item_id"

    def same_key(self, key: PrimaryKey, model: Table) -> str:
        """Match `j.pk` to `m`, a row of the key's model or of a parent. Case always counts."""
        column = f"m.{self.key_column(model)}"
        exactly = f" AND {self._exact(column)} = j.item_id" if isinstance(key, TextKey) else ""
        return f"{column} = j.pk{exactly}"

    @abstractmethod
    def _exact(self, column: str) -> str:
        """Give any text so that it is compared byte by byte."""

    @abstractmethod
    def join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        """Look each row of `j` up in a table."""

    def join_one(self, model: Table, alias: str, on: str, last: str, index: str) -> str:
        """Look each row of `j` up by a unique index: by `on`, and then by the column `last`."""
        return self.join(model, alias, f"{on} AND {alias}.{last} = j.{last}", index)

    def left_join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"LEFT JOIN {self.indexed(model, alias, index)} ON {on}"

    # Writing

    @abstractmethod
    def delete(self, source: str, model: Table, alias: str, on: str, index: str = "") -> str:
        """Delete the rows that match one of `j`."""

    def update(
        self, source: str, model: Table, on: str, values: Mapping[str, str], index: str = ""
    ) -> str:
        """Set columns in the rows `m` that match one of `j`."""
        changes = ", ".join(f"{self.quoted(name)} = {new}" for name, new in values.items())
        return f"UPDATE {self.table(model)} AS m SET {changes} FROM {source} WHERE {on}"

    def upsert(
        self, source: str, model: Table, key: Sequence[str], values: Mapping[str, str], *, add: bool
    ) -> str:
        """Insert the rows of `j` in order. Where the key is taken, set the values or add them."""
        table = self.table(model)
        changes = ", ".join(
            f"{name} = {f'{table}.{name} + ' if add else ''}{self._refused(name, new)}"
            for name, new in values.items()
        )
        into = self._into(source, model, {each: f"j.{each}" for each in key} | dict(values))
        return f"INSERT {into} {self._on_conflict(key)} {changes}"

    def insert_new(self, source: str, model: Table, values: Mapping[str, str]) -> str:
        """Insert a row for each of `j`, except where a unique key is taken."""
        return f"INSERT {self._into(source, model, values)} WHERE TRUE ON CONFLICT DO NOTHING"

    def _into(self, source: str, model: Table, values: Mapping[str, str]) -> str:
        columns, selected = ", ".join(values), ", ".join(values.values())
        return f"INTO {self.table(model)} ({columns}) SELECT {selected} FROM {source}"

    def _on_conflict(self, key: Sequence[str]) -> str:
        """With no WHERE, SQLite would take ON for a join's."""
        return f"WHERE TRUE ON CONFLICT ({', '.join(key)}) DO UPDATE SET"

    def _refused(self, column: str, value: str) -> str:
        return f"excluded.{column}"

    # Expressions

    def compare(
        self, columns: Sequence[str], operator: str, values: Sequence[object]
    ) -> tuple[str, Sequence[object]]:
        """Compare columns with values as tuples, in a way that reads one range of an index."""
        return f"({', '.join(columns)}) {operator} ({', '.join(['%s'] * len(values))})", values

    def item_name(self, alias: str) -> str:
        return f"({alias}.item_type || ':' || {alias}.item_id)"

    def perhaps_in_shard(self, name: str, number: int, of: int) -> str:
        """Give a condition that holds for the shard's names, and for others if there's no CRC32."""
        return "TRUE"

    @abstractmethod
    def as_id(self, key: PrimaryKey, column: str) -> str:
        """Give a key's canonical id, in the collation that lets it use an `item_id` index."""

    def as_key(self, key: TextKey) -> str:
        """Give a parameter so that it can be compared with the key's column."""
        return "%s"

    def as_number(self, value: str) -> str:
        return f"CAST({value} AS BIGINT)"

    @abstractmethod
    def as_ms(self, column: str) -> str: ...

    @abstractmethod
    def from_ms(self, column: str) -> str: ...

    def time(self, ms: int) -> datetime:
        """Give a time as a parameter."""
        return from_ms(ms).replace(tzinfo=None)

    @abstractmethod
    def rfc_3339(self, column: str) -> str: ...

    @abstractmethod
    def days_since_1970(self, date: str) -> str: ...

    def day_number(self, column: str) -> str:
        """Give a time's day in TIME_ZONE, counted from 1970, without the server's zone tables."""
        ms, offsets = self.as_ms(column), utc_offsets()
        offset = self._offset(ms, offsets) if len(offsets) > 1 else offsets[0]
        return f"(({ms} + {offset}) {self.DIV} {DAY_MS})"

    def _offset(self, ms: str, offsets: dict[int, int]) -> str:
        cases = (f"WHEN {ms} >= {start} THEN {offsets[start]}" for start in reversed(offsets))
        return f"CASE {' '.join(cases)} END"

    # Locks

    @abstractmethod
    def try_lock(self, job: str) -> AbstractContextManager[bool]:
        """See `locks.sole`."""

    def lock_for_writing(self, model: Table) -> None:
        """See `locks.writing`. A database that locks rows needs nothing."""
        return

    def taking_turns(self) -> AbstractContextManager[None]:
        """Do one of a long job's many transactions. A database that queues needs nothing."""
        return nullcontext()

    # The server

    @abstractmethod
    def fault(self, error: BaseException) -> Fault | None:
        """Tell what one of Django's database errors means, if it is more than an outage."""

    @abstractmethod
    def is_read_only(self) -> bool: ...

    @abstractmethod
    def unsafe_settings(self) -> Iterator[str]:
        """Give the settings by which a crash can lose a commit, each as `name=value`."""

    def reads_committed(self, options: dict[str, Any]) -> bool:
        """Tell from a connection's OPTIONS whether a lock's holder sees all earlier commits."""
        return True
