"""What tools write where a value was missing, or where they took an id for a number or a date.

Many of these are well-formed ids, so to believe them would give likes to the wrong people.
"""

import re

from thumbs.transfer.external_users import PREFIX

_MISSING = r"null|\\n|none|nil|nan|nat|n[/.]?a\.?|undefined|missing|blank"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_AS_TEXT = "Export it again with the column as text."

_NO_VALUE = "This stands for a missing value."

_CAUSES = {
    rf"[<(\[]?(?:{_MISSING})[>)\]]?|-+|0{{8}}(?:-0{{4}}){{3}}-0{{12}}": _NO_VALUE,
    r"#+|#[a-z/0]+[!?]|#n/?[adv]|err:[0-9]{3}|-?inf(?:inity)?|-?1\.#[a-z]+": (
        "This stands for a failed calculation."
    ),
    r"\[object \w+\]": "JavaScript wrote an object in place of its id.",
    # With neither a sign nor a point, as in 12e45, it is more likely hexadecimal.
    r"-?[0-9]+(?:(?:[.,][0-9]+)?e[+-]|[.,][0-9]+e)[0-9]{1,3}": (
        f"A spreadsheet turned this into scientific notation, which loses digits. {_AS_TEXT}"
    ),
    r"-?[1-9][0-9]{0,2}(?:[.,'’\s][0-9]{3})+(?:[.,]0+)?": (
        f"This was written as a number, in groups of digits. {_AS_TEXT}"
    ),
    r"-?[0-9]+[.,]0+": f"This was written as a decimal number, which can lose digits. {_AS_TEXT}",
    rf"[0-9]{{1,2}}-{_MONTH}|{_MONTH}-[0-9]{{2}}": (
        f"A spreadsheet turned this into a date. {_AS_TEXT}"
    ),
}
_match = re.compile(f"(?:{PREFIX})?(?:({')|('.join(_CAUSES)}))", re.IGNORECASE).fullmatch


def cause(cell: str) -> str | None:
    """Say what went wrong with a cell, if it looks spoiled."""
    found = None if cell.isdecimal() else _match(cell)
    return list(_CAUSES.values())[found.lastindex - 1] if found and found.lastindex else None


def is_missing(cell: str) -> bool:
    return not cell or cause(cell) == _NO_VALUE
