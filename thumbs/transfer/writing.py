"""Writing rows as CSV or JSON Lines, so that an import reads them back exactly."""

import csv
import json
from collections.abc import Iterable
from functools import cache
from io import StringIO

from thumbs.transfer import marks, spoiled
from thumbs.transfer.files import EXACT, Row
from thumbs.transfer.layout import COLUMNS
from thumbs.transfer.marks import MARK


def as_csv(rows: Iterable[Row]) -> str:
    mark = cache(marks.mark)
    csv.writer(text := StringIO(), lineterminator="\n").writerows(
        (mark(user), kind, mark(item_id), time, *map(mark, reaction))
        for user, kind, item_id, time, *reaction in rows
    )
    return text.getvalue()


def as_json(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(_object(row)) + "\n" for row in rows)


def _object(row: Row) -> dict[str, object]:
    cells = {name: cell for name, cell in zip(COLUMNS, row, strict=False) if cell}
    if is_dropped := cells.get("reaction", "").startswith(MARK):
        cells["reaction"] = cells["reaction"].removeprefix(MARK)
    is_doubtful = is_dropped or spoiled.cause(cells["user"]) or spoiled.cause(cells["id"])
    return {**cells, EXACT: True} if is_doubtful else {**cells}
