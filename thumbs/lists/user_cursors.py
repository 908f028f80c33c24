"""Cursors that end with a user's id, which is negative for a guest."""

from typing import Any

from thumbs.lists.keyset import from_cursor
from thumbs.values.guests import is_guest


def from_user_cursor(cursor: str, *kinds: type[int | str]) -> list[Any]:
    *start, user = from_cursor(cursor, *kinds[:-1], str)
    return [*start, kinds[-1](user)] if is_guest(user) else from_cursor(cursor, *kinds)
