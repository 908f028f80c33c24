"""The apostrophe by which a CSV cell says: this is text, to be taken exactly."""

import re

from thumbs.transfer import spoiled

MARK = "'"

# A spreadsheet that splits at semicolons starts a cell after each, quoted or not.
_BEFORE_FORMULA = r"""(?=['"\s]*[-=+@\uff0d\uff1d\uff0b\uff20])"""
_unmarked = re.compile(f"(^|;){_BEFORE_FORMULA}")
_marked = re.compile(f"(^|;){MARK}{_BEFORE_FORMULA}")


def mark(text: str) -> str:
    """Mark what a spreadsheet would run, and what an import would refuse or take for marked."""
    if text.isdecimal():
        return text
    cell = _unmarked.sub(rf"\1{MARK}", text)
    is_doubtful = spoiled.cause(text) or _marks_value(text)
    return MARK + cell if is_doubtful and not _unmarked.match(text) else cell


def unmark(cell: str) -> str:
    """Undo `mark`. Any other apostrophe, as in `'tis`, belongs to the id."""
    if MARK not in cell:
        return cell
    text = _marked.sub(r"\1", cell)
    return text[1:] if _marks_value(cell) and not _marked.match(cell) else text


def _marks_value(cell: str) -> bool:
    rest = cell.lstrip(MARK)
    return rest != cell and bool(rest.isdecimal() or spoiled.cause(rest))
