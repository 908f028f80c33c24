"""When users last took their likes back, which no import may undo."""

from collections.abc import Sequence

from thumbs.db import sql
from thumbs.models import Unlike
from thumbs.values.records import Record

_RECORDS = sql.rows(**sql.ITEM, user_id=sql.ID, ms="BIGINT")
_THEIR_UNLIKES = f"""
    {_RECORDS} STRAIGHT_JOIN {sql.table(Unlike)} u ON u.user_id = j.user_id AND {sql.same_item("u")}
"""


def note(unlikes: Sequence[Record]) -> None:
    time = sql.from_ms("j.ms")
    sql.run(
        f"""
        INSERT INTO {sql.table(Unlike)} (item_type, item_id, user_id, unliked_at)
        SELECT j.item_type, j.item_id, j.user_id, {time} FROM {_RECORDS}
        ON DUPLICATE KEY UPDATE unliked_at = {time}
        """,
        _values(unlikes),
    )


def taken_back(imports: Sequence[Record]) -> set[Record]:
    """Give those of the imported likes that are older than their user's unlike."""
    found = sql.run(
        f"SELECT j.n FROM {_THEIR_UNLIKES} WHERE u.unliked_at >= {sql.from_ms('j.ms')}",
        _values(imports),
    )
    return {imports[n - 1] for (n,) in found}


def forget(imports: Sequence[Record]) -> None:
    sql.run(f"DELETE u FROM {_THEIR_UNLIKES}", _values(imports))


def _values(records: Sequence[Record]) -> list[tuple[object, ...]]:
    return [(*record.item.parts, record.user, record.ms) for record in records]
