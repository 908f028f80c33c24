"""The two file formats, CSV and JSON Lines, as rows of four texts: user, type, id and time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from thumbs.transfer import spoiled

COLUMNS = ("user", "type", "id", "liked_at")
HEADER = ",".join(COLUMNS) + "\n"
DELIMITERS = ",;\t|"
EXACT = "exact"  # The key that does for a JSON line what an apostrophe does for a cell.
HEADER_WITHIN = 100  # Lines.

Row = Sequence[str]

# Numbers stay text, so that no id passes through a float. 1.2e17 becomes 1.2E+17, which is no id.
_decode = json.JSONDecoder(parse_int=str, parse_float=lambda text: str(Decimal(text))).decode
_pick = itemgetter(*COLUMNS)


class BadFile(Exception):
    """Nothing in the file can be read."""


class BadRow(Exception):
    """One row cannot be imported. The message is the cause."""


def csv_line(row: Row) -> str:
    """Write a row, with an apostrophe before a cell that looks like a formula, or spoiled.

    No cell needs quotes, and no id has an apostrophe of its own.
    """
    cells = [f"'{cell}" if cell[0] in "=+-@" or spoiled.cause(cell) else cell for cell in row]
    return ",".join(cells) + "\n"


def json_line(row: Row) -> str:
    mark = {EXACT: True} if _spoiled_id(row) else {}
    return json.dumps(dict(zip(COLUMNS, row, strict=True)) | mark) + "\n"


def read(lines: Iterable[str], *, exact: bool = False) -> Iterator[tuple[int, Row | BadRow]]:
    """Give each row that is not blank, with the number of its line.

    An id that looks spoiled makes a bad row, unless the caller or the row says that it is exact.
    """
    rest = iter(lines)
    top = list(islice(rest, HEADER_WITHIN))
    for number, line in enumerate(top, 1):
        if line.lstrip().startswith("{") and line.rstrip().endswith("}"):
            return _json_rows(chain(top, rest), exact)
        for delimiter in DELIMITERS:
            header = [_name(cell) for cell in _split(line, delimiter)]
            if set(COLUMNS) <= set(header):
                return _csv_rows(chain(top[number:], rest), number, header, delimiter, exact)
    if not any(line.strip() for line in top) and not any(line.strip() for line in rest):
        return iter(())
    raise BadFile(
        f"Found neither a header with the columns {', '.join(COLUMNS)} nor a JSON object on a line "
        f"of its own in the first {HEADER_WITHIN} lines. The file must be CSV or JSON Lines, "
        "saved as UTF-8."
    )


def _name(label: str) -> str:
    name = re.sub(r"[\s_\ufeff-]", "", label.lower())
    return "liked_at" if name == "likedat" else name


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _csv_rows(
    lines: Iterator[str], above: int, header: list[str], delimiter: str, exact: bool
) -> Iterator[tuple[int, Row | BadRow]]:
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise BadFile(f"The header on line {above} has the column {twice[0]} twice.")
    places = [header.index(name) for name in COLUMNS]
    pick, needed, width = itemgetter(*places), max(places) + 1, len(header)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = above + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = above + reader.line_num
            yield number, BadRow(f"Not CSV from here to line {last}: {error}. Check the quotes.")
            continue
        if not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            yield number, BadRow(f"The header has {width} cells, and this row {len(cells)}.")
            continue
        written = [cell.strip() for cell in pick(cells)]
        row = [cell.removeprefix("'") for cell in written]
        # Files that were joined repeat their header.
        if row[2].lower() != "id" or tuple(map(_name, row)) != COLUMNS:
            yield number, row if exact else _spoiled_id(written) or row


def _json_rows(lines: Iterator[str], exact: bool) -> Iterator[tuple[int, Row | BadRow]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, _json_row(_decode(line), exact)
            except (ValueError, RecursionError) as error:
                yield number, BadRow(f"Not JSON: {getattr(error, 'msg', 'Nested too deeply')}.")
            except BadRow as error:
                yield number, error


def _json_row(value: Any, exact: bool) -> Row | BadRow:
    if not isinstance(value, dict):
        raise BadRow("Each line must be one JSON object.")
    try:
        cells = _pick(value)
    except KeyError:
        cells = map({_name(key): cell for key, cell in value.items()}.get, COLUMNS)
    row = []
    for name, cell in zip(COLUMNS, cells, strict=True):
        if not isinstance(cell, str):
            raise BadRow(f'"{name}" is missing, or is not a string or a number.')
        row.append(cell.strip())
    return row if exact or value.get(EXACT) is True else _spoiled_id(row) or row


def _spoiled_id(row: Row) -> BadRow | None:
    for name, cell in (("user", row[0]), ("id", row[2])):
        if cause := spoiled.cause(cell):
            return BadRow(f"{name} {cell[:80]!r}: {cause} If it is a real id, pass --exact-ids.")
    return None
