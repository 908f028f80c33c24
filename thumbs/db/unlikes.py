"""When users last took their likes back, which no import may undo."""

from collections.abc import Sequence

from thumbs.db.dialect import sql
from thumbs.models import Unlike
from thumbs.values.records import Record

_RECORDS = sql.item_rows(user_id=sql.ID, ms=sql.NUMBER)
_KEY = ("user_id", "item_type", "item_id")
_SAME = f"u.user_id = j.user_id AND {sql.same_item('u')}"


def note(unlikes: Sequence[Record]) -> None:
    sql.run(
        sql.upsert(_RECORDS, Unlike, _KEY, {"unliked_at": sql.from_ms("j.ms")}, add=False),
        _values(unlikes),
    )


def taken_back(imports: Sequence[Record]) -> set[Record]:
    """Give those of the imported likes that are older than their user's unlike."""
    found = sql.run(
        f"""
        SELECT j.n FROM {_RECORDS} {sql.join(Unlike, "u", _SAME)}
        WHERE u.unliked_at >= {sql.from_ms("j.ms")}
        """,
        _values(imports),
    )
    return {imports[n - 1] for (n,) in found}


def forget(imports: Sequence[Record]) -> None:
    sql.run(sql.delete(_RECORDS, Unlike, "u", _SAME), _values(imports))


def _values(records: Sequence[Record]) -> list[tuple[object, ...]]:
    return [(*record.item.parts, record.user, record.ms) for record in records]
