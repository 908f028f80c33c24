"""MySQL and MariaDB."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from django.db import InterfaceError, OperationalError

from thumbs.db.vendors.base import Dialect, Fault, Table
from thumbs.values.ids import ID_LENGTH, PrimaryKey, TextKey, UuidKey

_EPOCH = "TIMESTAMP '1970-01-01 00:00:00'"
_LOCK = "CONCAT('thumbs.', %s, '.', CRC32(DATABASE()))"  # Lock names are server-wide.
_SYNCS_TWICE = 3  # MariaDB's value for a commit that needs no binary log to last.
_FAULTS: dict[object, Fault] = {
    1054: "not_migrated",  # No such column
    1146: "not_migrated",  # No such table
    1205: "conflict",
    1213: "conflict",
    1290: "read_only",
    1644: "rejected",  # A trigger's SIGNAL
    1690: "rejected",  # Out of range
    1836: "read_only",  # innodb_read_only
    1969: "too_slow",  # MariaDB
    3024: "too_slow",  # MySQL
    3819: "rejected",  # A CHECK constraint on MySQL
    4025: "rejected",  # One on MariaDB
}


class MySQL(Dialect):
    name = "MySQL"

    TYPE = "VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin"
    TEXT = "VARCHAR(255) CHARACTER SET utf8mb4"
    ITEM_ID = f"VARCHAR({ID_LENGTH}) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"
    ID = "VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin"
    UUID = "VARCHAR(36) CHARACTER SET ascii"

    DIV = "DIV"
    FOR_SHARE = "LOCK IN SHARE MODE"
    SEEKS_BY_ROW = False
    SORT_TO_GROUP = "SQL_BIG_RESULT"
    READ_ONLY = "SELECT @@read_only NOT IN ('0', 'OFF') OR @@innodb_read_only"

    def quoted(self, name: str) -> str:
        return f"`{name.strip('`')}`"

    def indexed(self, model: Table, alias: str, index: str = "") -> str:
        return f"{self.table(model)} {alias}{f' FORCE INDEX ({index})' if index else ''}"

    def rows(self, **columns: str) -> str:
        listed = ", ".join(
            f"{name} {kind} PATH '$[{place}]'" for place, (name, kind) in enumerate(columns.items())
        )
        return f"JSON_TABLE(%s, '$[*]' COLUMNS (n FOR ORDINALITY, {listed})) AS j"

    def _text_type(self, key: TextKey) -> str:
        charset, collation = self._encoding(key.field.model)
        return f"VARCHAR({ID_LENGTH}) CHARACTER SET {charset} COLLATE {collation}"

    @cache  # noqa: B019
    def _encoding(self, model: Table) -> Any:
        """Give the character set and the collation of a table's key."""
        column, table = f"MAX({self.key_column(model)})", self.table(model)
        (found,) = self.select(
            f"SELECT CHARSET({column}), COLLATION({column}) FROM {table} WHERE FALSE"
        )
        return found

    def _exact(self, column: str) -> str:
        return f"CAST(CONVERT({column} USING utf8mb4) AS BINARY)"

    def join(self, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"STRAIGHT_JOIN {self.indexed(model, alias, index)} ON {on}"

    def delete(self, source: str, model: Table, alias: str, on: str, index: str = "") -> str:
        return f"DELETE {alias} FROM {source} {self.join(model, alias, on, index)}"

    def update(
        self, source: str, model: Table, on: str, values: Mapping[str, str], index: str = ""
    ) -> str:
        changes = ", ".join(f"m.{self.quoted(name)} = {new}" for name, new in values.items())
        return f"UPDATE {source} {self.join(model, 'm', on, index)} SET {changes}"

    def insert_new(self, source: str, model: Table, values: Mapping[str, str]) -> str:
        return f"INSERT IGNORE {self._into(source, model, values)}"

    def _on_conflict(self, key: Sequence[str]) -> str:
        return "ON DUPLICATE KEY UPDATE"

    def _refused(self, column: str, value: str) -> str:
        return value

    def compare(
        self, columns: Sequence[str], operator: str, values: Sequence[object]
    ) -> tuple[str, Sequence[object]]:
        """Write it out, since a comparison of rows would use no range of the index."""
        *earlier, (column, value) = zip(columns, values, strict=True)
        condition, params = f"{column} {operator} %s", [value]
        for column, value in reversed(earlier):
            condition = f"({column} {operator[0]} %s OR {column} = %s AND {condition})"
            params = [value, value, *params]
        return condition, params

    def item_name(self, alias: str) -> str:
        return f"CONCAT({alias}.item_type, ':', {alias}.item_id)"

    def perhaps_in_shard(self, name: str, number: int, of: int) -> str:
        return f"MOD(CRC32({name}), {of}) = {number}"

    def as_id(self, key: PrimaryKey, column: str) -> str:
        text = f"CAST({column} AS CHAR CHARACTER SET utf8mb4)"
        if isinstance(key, UuidKey):  # MariaDB's own type has the dashes, and char(32) does not.
            text = f"REPLACE({text}, '-', '')"
            for place in (9, 14, 19, 24):
                text = f"INSERT({text}, {place}, 0, '-')"
        return f"({text} COLLATE utf8mb4_bin)"

    def as_key(self, key: TextKey) -> str:
        charset, collation = self._encoding(key.field.model)
        return f"CONVERT(%s USING {charset}) COLLATE {collation}"

    def as_number(self, value: str) -> str:
        return f"CAST({value} AS SIGNED)"

    def as_ms(self, column: str) -> str:
        return f"(TIMESTAMPDIFF(MICROSECOND, {_EPOCH}, {column}) DIV 1000)"

    def from_ms(self, column: str) -> str:
        return f"TIMESTAMPADD(MICROSECOND, {column} * 1000, {_EPOCH})"

    def rfc_3339(self, column: str) -> str:
        return f"DATE_FORMAT({column}, '%%Y-%%m-%%dT%%H:%%i:%%s.%%fZ')"

    def days_since_1970(self, date: str) -> str:
        return f"DATEDIFF({date}, '1970-01-01')"

    def _offset(self, ms: str, offsets: dict[int, int]) -> str:
        starts, sizes = (", ".join(map(str, each)) for each in (offsets, offsets.values()))
        return self.as_number(f"ELT(INTERVAL({ms}, {starts}), {sizes})")

    @contextmanager
    def try_lock(self, job: str) -> Iterator[bool]:
        ((taken,),) = self.select(f"SELECT GET_LOCK({_LOCK}, 0)", job)
        try:
            yield bool(taken)
        finally:
            if taken:
                with suppress(OperationalError, InterfaceError):
                    self.select(f"DO RELEASE_LOCK({_LOCK})", job)

    def fault(self, error: BaseException) -> Fault | None:
        return _FAULTS.get(error.args[0]) if error.args else None

    def is_read_only(self) -> bool:
        return bool(self.select(self.READ_ONLY)[0][0])

    def unsafe_settings(self) -> Iterator[str]:
        ((flush, has_binlog, sync_binlog),) = self.select(
            "SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog"
        )
        if flush not in {1, _SYNCS_TWICE}:
            yield f"innodb_flush_log_at_trx_commit={flush}"
        elif has_binlog and sync_binlog != 1 and flush != _SYNCS_TWICE:
            yield f"sync_binlog={sync_binlog}"

    def reads_committed(self, options: dict[str, Any]) -> bool:
        return str(options.get("isolation_level", "read committed")).lower() == "read committed"
