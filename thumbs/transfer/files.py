"""Reading CSV and JSON Lines as rows of five texts: user, type, id, time and reaction."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import chain, dropwhile, islice
from operator import itemgetter
from typing import Any

from thumbs.transfer import spoiled
from thumbs.transfer.layout import COLUMNS, BadFile, Layout, names_user, plain
from thumbs.transfer.marks import MARK, unmark

DELIMITERS = ("\t", "::", ";", ",", "|", " ")  # The least likely to be part of a cell come first.
EXACT = "exact"  # The key that does for a JSON line what an apostrophe does for a cell.
HEADER_WITHIN = 100  # Lines.

Row = Sequence[str]  # What the file lacks is empty. An exact reaction starts with MARK.
Places = Sequence[int | None]

# Numbers stay text, so that no id passes through a float. 1.2e17 becomes 1.2E+17, which is no id.
_decode = json.JSONDecoder(parse_int=str, parse_float=lambda text: str(Decimal(text))).decode

_is_remark = re.compile(r"[#%]\s|sep=.\s*$|\s*$").match  # Above a table.


class BadRow(Exception):
    """One row cannot be imported. Many rows may share a cause, while `text` tells of this one."""

    def __init__(self, cause: str, text: str = "") -> None:
        super().__init__(text or cause)
        self.cause = cause

    @classmethod
    def of_cell(cls, column: str, cell: str, cause: object) -> "BadRow":
        return cls(f"{column}: {cause}", f"{column} {cell[:80]!r}: {cause}")


Rows = Iterator[tuple[int, Row | BadRow]]


def read(lines: Iterable[str], layout: Layout, *, exact: bool = False) -> Rows:
    """Give each row that is not blank, with the number of its line.

    An id that looks spoiled makes a bad row, unless the caller or the row says that it is exact.
    """
    rest = (line.removeprefix("\ufeff") for line in lines)
    top = list(islice(rest, HEADER_WITHIN))
    if not any(line.strip() for line in top) and not any(line.strip() for line in rest):
        return iter(())
    if any("\0" in line for line in top[:2]):
        raise BadFile("The file is not text in that encoding. Try --encoding utf-16-le.")
    for number, line in enumerate(top, 1):
        if line.lstrip().startswith("{") and line.rstrip().endswith("}"):
            _check_keys(top, layout)
            return _json_rows(chain(top, rest), layout, exact)
        for delimiter in () if layout.numbered else DELIMITERS:
            if places := layout.places(header := _split(line, delimiter)):
                below = chain(top[number:], rest)
                return _csv_rows(below, number, header, delimiter, places, exact)
    delimiter, first = _shape(top)
    if layout.numbered:
        return _headless_rows(chain(top, rest), layout, delimiter, first, exact)
    raise layout.misfit(first)


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    if len(delimiter) > 1:
        lines, delimiter = _replaced(lines, delimiter, "\t"), "\t"
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _replaced(lines: Iterable[str], old: str, new: str) -> Iterator[str]:
    return (line.replace(old, new) for line in lines)


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return list(next(_reader([line], delimiter)))
    except csv.Error:
        return []


def _shape(top: Sequence[str]) -> tuple[str, list[str]]:
    """Give the delimiter that splits the most lines alike, and the first of those lines."""
    shapes, lines = [], list(dropwhile(_is_remark, top))
    for delimiter in DELIMITERS:
        rows = [cells for line in lines if len(cells := _split(line, delimiter)) > 1]
        for width, number in Counter(map(len, rows)).most_common(1):
            first = next(cells for cells in rows if len(cells) == width)
            shapes.append((number / 2 if delimiter == " " else number, delimiter, first))
    if not shapes or "".join(top).lstrip().removeprefix("[").lstrip().startswith(('{"', "{\n")):
        raise BadFile(
            f"Found neither a table nor a JSON object on a line of its own in the first "
            f"{HEADER_WITHIN} lines. The file must be CSV or JSON Lines. For a JSON array, "
            "pipe it through `jq -c '.[]'`."
        )
    return max(shapes, key=itemgetter(0))[1:]


def _headless_rows(
    lines: Iterable[str], layout: Layout, delimiter: str, first: Row, exact: bool
) -> Rows:
    numbers = [str(n) for n in range(1, len(first) + 1)]
    places = layout.places(numbers)
    if not places or names_user(first[places[0] or 0]):
        raise layout.misfit(first)
    rest = iter(lines)
    for above, line in enumerate(rest):
        if not _is_remark(line):
            return _csv_rows(chain([line], rest), above, numbers, delimiter, places, exact)
    return iter(())


def _csv_rows(
    lines: Iterable[str], above: int, header: Row, delimiter: str, places: Places, exact: bool
) -> Rows:
    pick = itemgetter(*(-1 if place is None else place for place in places))
    needed, width = max(place or 0 for place in places) + 1, len(header)
    labels, user_label = [*map(plain, header)], header[places[0] or 0].strip().lower()
    reader = _reader(lines, delimiter, strict=True)
    while True:
        number = above + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last, cause = above + reader.line_num, f"{error}. Check the quotes."
            yield number, BadRow(f"Not CSV: {cause}", f"Not CSV from here to line {last}: {cause}")
            continue
        if not "".join(cells).strip():
            continue
        if len(cells) < needed or "".join(cells[width:]).strip():
            yield number, BadRow(f"The table has {width} columns, and this row {len(cells)}.")
            continue
        user, kind, item_id, time, reaction = written = [c.strip() for c in pick([*cells, ""])]
        if user.lower() == user_label and not user.isdecimal() and [*map(plain, cells)] == labels:
            continue  # Files that were joined repeat their header.
        user, time = user.removeprefix(MARK), time.removeprefix(MARK)
        row = (user, kind.removeprefix(MARK), unmark(item_id), time, unmark(reaction))
        yield number, row if exact else _spoiled_id(written) or row


def _check_keys(top: Iterable[str], layout: Layout) -> None:
    objects = []
    for line in top:
        with suppress(ValueError, RecursionError):
            if isinstance(value := _decode(line), dict):
                objects.append(list(value))
    if objects and not any(map(layout.places, objects)):
        raise layout.misfit(max(objects, key=len))


def _json_rows(lines: Iterable[str], layout: Layout, exact: bool) -> Rows:
    places_of = lru_cache(100)(layout.places)
    keys = ", ".join(layout.columns.get(name, name) for name in layout.needed)
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if not isinstance(value := _decode(line), dict):
                yield number, BadRow("Each line must be one JSON object.")
            elif places := places_of(tuple(value)):
                yield number, _json_row(value, places, exact)
            else:
                yield number, BadRow(f"It lacks one of the keys {keys}.")
        except (ValueError, RecursionError) as error:
            yield number, BadRow(f"Not JSON: {getattr(error, 'msg', 'Nested too deeply')}.")
        except BadFile as error:
            yield number, BadRow(str(error))


def _json_row(value: dict[str, Any], places: Places, exact: bool) -> Row | BadRow:
    row, cells = [], list(value.values())
    for name, place in zip(COLUMNS, places, strict=True):
        cell = "" if place is None or cells[place] is None else cells[place]
        if not isinstance(cell, str):
            return BadRow(f"{name} is not a string or a number.")
        row.append(cell.strip())
    if value.get(EXACT) is True:
        return [*row[:-1], row[-1] and MARK + row[-1]]
    return row if exact else _spoiled_id(row) or row


def _spoiled_id(row: Row) -> BadRow | None:
    for name, cell in (("user", row[0]), ("id", row[2])):
        if cause := spoiled.cause(cell):
            return BadRow.of_cell(name, cell, f"{cause} If it is a real id, pass --exact-ids.")
    return None
