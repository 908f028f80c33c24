"""Reading all the stored likes, each with its user."""

from collections.abc import Iterator
from typing import Any

from thumbs.db.dialect import sql
from thumbs.models import Thumb
from thumbs.values.ids import user_key
from thumbs.values.people import directory

_KEY = ("t.item_type", "t.item_id", "t.user_id")


def pages(size: int) -> Iterator[list[Any]]:
    """Give each like as its type, id, user, time in RFC 3339, reaction and user's external id.

    The last is empty for a local user, and None for one with no row, such as a guest. The order is
    that of the unique key, so a like that is redone meanwhile cannot come twice.
    """
    key = user_key()
    account = f"m.{sql.key_column(key.model)}"
    external = "COALESCE(m.external_id, '')" if directory() else "''"
    after, values = sql.compare(_KEY[:1], ">", [""])
    while page := sql.select_in_order(
        f"""
        SELECT t.item_type, t.item_id, {sql.as_id(key, "t.user_id")}, {sql.rfc_3339("t.liked_at")},
            t.reaction, CASE WHEN {account} IS NOT NULL THEN {external} END
        FROM {sql.indexed(Thumb, "t", "thumb_once")}
        {sql.left_join(key.model, "m", f"{account} = t.user_id")}
        WHERE {after} ORDER BY {", ".join(_KEY)} LIMIT %s
        """,
        *values,
        size,
    ):
        yield page
        name, item_id, user, *_ = page[-1]
        after, values = sql.compare(_KEY, ">", [name, item_id, key.to_db(user)])
