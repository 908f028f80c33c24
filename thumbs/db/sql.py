"""Bulk SQL. Rows travel as one JSON parameter that the server reads as the table `j`.

Joining `j` to a key is an index lookup per row on MySQL and MariaDB alike, for one row or for
thousands, and costs Python no escaping.
"""

from collections.abc import Sequence
from typing import Any

import orjson
from django.db import connection, models

from thumbs.values.ids import PrimaryKey, UuidKey, user_key
from thumbs.values.times import DAY_MS, utc_offsets

TYPE = "VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin"
ID = "VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin"
ITEM = {"item_type": TYPE, "item_id": ID}


def pair_columns() -> dict[str, str]:
    return {**ITEM, "user_id": user_key().sql_type}


def rows(**columns: str) -> str:
    """Give the FROM clause for rows with these columns. `j.n` numbers them from 1."""
    listed = ", ".join(
        f"{name} {kind} PATH '$[{place}]'" for place, (name, kind) in enumerate(columns.items())
    )
    return f"JSON_TABLE(%s, '$[*]' COLUMNS (n FOR ORDINALITY, {listed})) AS j"


def run(statement: str, values: Sequence[Sequence[object]], *params: Any) -> Sequence[Any]:
    """Run a statement over `rows(...)` and give what it selects. With no values, do nothing."""
    if not values:
        return ()
    with connection.cursor() as cursor:
        cursor.execute(statement, (orjson.dumps(values).decode(), *params))
        return cursor.fetchall()


def select(statement: str, *params: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return list(cursor.fetchall())


def table(model: type[models.Model]) -> str:
    return quoted(model._meta.db_table)


def key_column(model: type[models.Model]) -> str:
    return quoted(str(model._meta.pk.column))


def quoted(name: str) -> str:
    return f"`{name.strip('`')}`"


def same_item(alias: str) -> str:
    return f"{alias}.item_type = j.item_type AND {alias}.item_id = j.item_id"


def as_id(key: PrimaryKey, column: str) -> str:
    """Give SQL for a key's canonical id, in the collation that lets it use an `item_id` index."""
    text = f"CAST({column} AS CHAR CHARACTER SET ascii)"
    if isinstance(key, UuidKey):  # MariaDB's own type has the dashes, and char(32) does not.
        text = f"REPLACE({text}, '-', '')"
        for place in (9, 14, 19, 24):
            text = f"INSERT({text}, {place}, 0, '-')"
    return f"({text} COLLATE ascii_bin)"


def as_ms(column: str) -> str:
    return f"(TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', {column}) DIV 1000)"


def from_ms(column: str) -> str:
    return f"TIMESTAMPADD(MICROSECOND, {column} * 1000, TIMESTAMP '1970-01-01 00:00:00')"


def day_number(column: str) -> str:
    """Give a time's day in TIME_ZONE, counted from 1970, without the server's time-zone tables."""
    ms, offsets = as_ms(column), utc_offsets()
    starts, sizes = (", ".join(map(str, each)) for each in (offsets, offsets.values()))
    offset = (
        f"CAST(ELT(INTERVAL({ms}, {starts}), {sizes}) AS SIGNED)" if offsets.keys() - {0} else sizes
    )
    return f"(({ms} + {offset}) DIV {DAY_MS})"
