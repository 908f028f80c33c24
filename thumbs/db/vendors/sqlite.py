"""SQLite. Times are text, written exactly as Django writes them, so that they compare as text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from time import monotonic, sleep
from typing import Any

from django.core.files import locks
from django.db import OperationalError, connection

from thumbs.db.vendors.base import Dialect, Fault, Table
from thumbs.values.ids import PrimaryKey, UuidKey

_UUID_PARTS = ((1, 8), (9, 4), (13, 4), (17, 4), (21, 12))
_WORK_SECONDS, _REST_SECONDS, _PATIENCE_SECONDS = 1, 0.11, 60
_FAULTS: dict[str, Fault] = {  # Its codes do not tell a missing table from a slip of syntax.
    "no such table": "not_migrated",
    "no such column": "not_migrated",
    "is locked": "conflict",
    "readonly database": "read_only",
}

_in_memory: dict[str, Lock] = {}


class SQLite(Dialect):
    name = "SQLite"

    GREATEST = "MAX"
    FOR_UPDATE = FOR_SHARE = AS_UPDATE_OF_M = SKIP_LOCKED = ""

    _rested_at = 0.0

    def rows(self, **columns: str) -> str:
        listed = ", ".join(
            f"json_extract(value, '$[{place}]') AS {name}" for place, name in enumerate(columns)
        )
        return f"(SELECT key + 1 AS n, {listed} FROM json_each(%s)) AS j"

    def _exact(self, column: str) -> str:
        return f"({column} COLLATE BINARY)"

    def join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"CROSS JOIN {self.table(model)} {alias} ON {on}"  # It keeps the tables' order.

    def delete(self, source: str, model: Table, alias: str, on: str, index: str = "") -> str:
        found = f"SELECT {alias}.rowid FROM {source} {self.join(model, alias, on)}"
        return f"DELETE FROM {self.table(model)} WHERE rowid IN ({found})"

    def as_id(self, key: PrimaryKey, column: str) -> str:
        if isinstance(key, UuidKey):
            parts = (f"substr({column}, {start}, {size})" for start, size in _UUID_PARTS)
            return "({})".format(" || '-' || ".join(parts))
        return self._exact(f"CAST({column} AS TEXT)")

    def as_ms(self, column: str) -> str:
        seconds = f"strftime('%%s', substr({column}, 1, 19))"
        return f"({seconds} * 1000 + CAST(substr({column}, 21, 3) AS INTEGER))"

    def from_ms(self, column: str) -> str:
        fraction = f"replace(printf('.%%03d000', {column} %% 1000), '.000000', '')"
        return f"(datetime({column} / 1000, 'unixepoch') || {fraction})"

    def rfc_3339(self, column: str) -> str:
        return f"(replace(substr({column} || '.000000', 1, 26), ' ', 'T') || 'Z')"

    def days_since_1970(self, date: str) -> str:
        return f"(strftime('%%s', {date}) / 86400)"

    @contextmanager
    def try_lock(self, job: str) -> Iterator[bool]:
        """Lock a file beside the database's. One in memory has no other process to keep out."""
        (_, _, path), *_ = self.select("PRAGMA database_list")
        if path:
            with Path(f"{path}-{job}.lock").open("a") as file:
                yield locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
        elif (lock := _in_memory.setdefault(job, Lock())).acquire(blocking=False):
            try:
                yield True
            finally:
                lock.release()
        else:
            yield False

    def lock_for_writing(self, model: Table) -> None:
        self.select(f"DELETE FROM {self.table(model)} WHERE FALSE")

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """SQLite has no queue: who waits tries again, but soon only ten times a second.

        So try far more often, to find a busy writer's gaps, and leave a gap that others will find.
        """
        if connection.in_atomic_block:
            yield
            return
        with connection.execute_wrapper(self._insist):
            yield
        if monotonic() - self._rested_at > _WORK_SECONDS:
            sleep(_REST_SECONDS)
            self._rested_at = monotonic()

    def _insist(self, execute: Callable[..., Any], *query: Any) -> Any:
        driver, deadline = connection.connection, monotonic() + _PATIENCE_SECONDS
        (usual,) = driver.execute("PRAGMA busy_timeout").fetchone()
        driver.execute("PRAGMA busy_timeout = 1")
        try:
            while True:
                try:
                    return execute(*query)
                except OperationalError as error:
                    if self.fault(error) != "conflict" or monotonic() > deadline:
                        raise
        finally:
            driver.execute(f"PRAGMA busy_timeout = {usual}")

    def fault(self, error: BaseException) -> Fault | None:
        return next((fault for text, fault in _FAULTS.items() if text in str(error)), None)

    def is_read_only(self) -> bool:
        return bool(self.select("PRAGMA query_only")[0][0])

    def unsafe_settings(self) -> Iterator[str]:
        if not self.select("PRAGMA synchronous")[0][0]:
            yield "synchronous=OFF"
