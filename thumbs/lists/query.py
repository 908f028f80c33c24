"""SQL that the ORM cannot write: reads from a named index, and keys spelled as canonical ids."""

from typing import Any

from django.db import connection

from thumbs.values.ids import PrimaryKey, UuidKey


def select(statement: str, *params: object) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)  # type: ignore[arg-type]
        return list(cursor.fetchall())


def as_id(key: PrimaryKey, column: str) -> str:
    """Give SQL for a key's canonical id, in the collation that lets it use an `item_id` index."""
    text = f"CAST({column} AS CHAR CHARACTER SET ascii)"
    if isinstance(key, UuidKey):  # MariaDB's own type has the dashes, and char(32) does not.
        text = f"REPLACE({text}, '-', '')"
        for place in (9, 14, 19, 24):
            text = f"INSERT({text}, {place}, 0, '-')"
    return f"({text} COLLATE ascii_bin)"
