"""PostgreSQL. Nothing here outlives a transaction, so it may be reached through PgBouncer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from time import monotonic
from typing import Any
from zlib import crc32

import orjson
from django.db import Error, connection, transaction

from thumbs.db.vendors.base import Dialect, Fault, Table, Values
from thumbs.values.ids import PrimaryKey, TextKey
from thumbs.values.times import from_ms

_READ_COMMITTED = 2  # In psycopg's IsolationLevel.
_SIGN_OF_LIFE_SECONDS = 5
_COLUMN = "/* column */ %s"
_FAULTS: dict[object, Fault] = {
    "25006": "read_only",
    "40001": "conflict",
    "40P01": "conflict",
    "42703": "not_migrated",  # No such column
    "42P01": "not_migrated",  # No such table
    "55P03": "conflict",
    "57014": "too_slow",
    "P0001": "rejected",  # A trigger's RAISE
}


def _array(values: list[object]) -> str | list[object]:
    """JSON with no escapes differs from an array only in its brackets. psycopg is far slower."""
    text = orjson.dumps(values).decode()
    return values if "\\" in text else f"{{{text[1:-1]}}}"


class PostgreSQL(Dialect):
    name = "PostgreSQL"

    UUID = "UUID"

    AS_UPDATE_OF_M = "FOR NO KEY UPDATE OF m"
    READ_ONLY = "SELECT current_setting('transaction_read_only') = 'on'"

    def select_in_order(self, statement: str, *params: Any) -> list[Any]:
        """Forbid sorting. The planner would sort all the likes of an item that it thinks rare."""
        with transaction.atomic():
            self.select(
                "SELECT set_config('enable_sort', 'off', TRUE), set_config('jit', 'off', TRUE)"
            )
            rows = self.select(statement, *params)
            transaction.set_rollback(True)  # So that the caller's transaction is as it was.
        return rows

    def run(self, statement: str, values: Values, *params: Any) -> Sequence[Any]:
        """Send an array for each column, which the server reads twice as fast as JSON."""
        if not values:
            return ()
        places = range(statement.count(_COLUMN))
        arrays = (_array([row[place] for row in values]) for place in places)
        return self.select(statement, *arrays, len(values), *params)

    def rows(self, **columns: str) -> str:
        """The subqueries hide from the planner that there are many, lest it scan a whole table.

        The limit tells it when there are few.
        """
        arrays = ", ".join(f"(SELECT {_COLUMN}::{kind}[])" for kind in columns.values())
        source = f"unnest({arrays}) WITH ORDINALITY AS e ({', '.join(columns)}, n)"
        return f"(SELECT * FROM {source} LIMIT %s) AS j"

    def _text_type(self, key: TextKey) -> str:
        return str(key.field.rel_db_type(connection))

    def _exact(self, column: str) -> str:
        return f'({column}::text COLLATE "C")'

    def join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        """OFFSET keeps it a lookup per row. By stale statistics, a scan of all may seem cheaper."""
        rows = f"SELECT * FROM {self.table(model)} {alias} WHERE {on} OFFSET 0"
        return f"JOIN LATERAL ({rows}) {alias} ON TRUE"

    def join_one(self, model: Table, alias: str, on: str, last: str, index: str) -> str:
        """An ordered range makes dearer each other index with these columns. One may hold many."""
        column = f"{alias}.{last}"
        return self.join(
            model, alias, f"{on} AND {column} BETWEEN j.{last} AND j.{last} ORDER BY {column}"
        )

    def left_join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"LEFT {self.join(model, alias, on, index)}"

    def delete(self, source: str, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"DELETE FROM {self.table(model)} {alias} USING {source} WHERE {on}"

    def as_id(self, key: PrimaryKey, column: str) -> str:
        return self._exact(column)

    def as_ms(self, column: str) -> str:
        """A float holds a time's microseconds until 2106, and is far quicker than `extract`."""
        return f"((date_part('epoch', {column}) * 1000000)::bigint / 1000)"

    def from_ms(self, column: str) -> str:
        return f"(TIMESTAMPTZ 'epoch' + {column} * INTERVAL '1 millisecond')"

    def time(self, ms: int) -> datetime:
        return from_ms(ms)

    def rfc_3339(self, column: str) -> str:
        return f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')"""

    def days_since_1970(self, date: str) -> str:
        return f"({date} - DATE '1970-01-01')"

    def _offset(self, ms: str, offsets: dict[int, int]) -> str:
        starts, sizes = (",".join(map(str, each)) for each in (offsets, offsets.values()))
        return f"('{{{sizes}}}'::bigint[])[width_bucket({ms}, '{{{starts}}}'::bigint[])]"

    @contextmanager
    def try_lock(self, job: str) -> Iterator[bool]:
        """Hold the lock in a transaction of a second connection, as a pooler keeps no session.

        While the job sends queries, so does that one, lest the server end it for being idle.
        """
        shown_at = monotonic()

        def show_life(execute: Callable[..., Any], *query: Any) -> Any:
            nonlocal shown_at
            if monotonic() - shown_at > _SIGN_OF_LIFE_SECONDS:
                shown_at = monotonic()
                with suppress(Error):
                    cursor.execute("SELECT 1")
            return execute(*query)

        with closing(connection.copy()) as holder:
            holder.set_autocommit(False)
            cursor = holder.cursor()
            cursor.execute(
                "SELECT pg_try_advisory_xact_lock(%s)", [crc32(f"thumbs.{job}".encode())]
            )
            (taken,) = cursor.fetchone()
            try:
                with connection.execute_wrapper(show_life):
                    yield taken
            finally:
                with suppress(Error):
                    holder.rollback()  # Closing would not wait until the lock is free.

    def fault(self, error: BaseException) -> Fault | None:
        return _FAULTS.get(getattr(error.__cause__, "sqlstate", None))

    def is_read_only(self) -> bool:
        return bool(self.select(self.READ_ONLY)[0][0])

    def unsafe_settings(self) -> Iterator[str]:
        names = ("fsync", "synchronous_commit")
        (values,) = self.select("SELECT current_setting(%s), current_setting(%s)", *names)
        for name, value in zip(names, values, strict=True):
            if value == "off":
                yield f"{name}=off"

    def reads_committed(self, options: dict[str, Any]) -> bool:
        return options.get("isolation_level", _READ_COMMITTED) == _READ_COMMITTED
