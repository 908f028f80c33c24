"""What the services and selectors answer with. The API shows the `vars()` of each."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast


@dataclass
class State:
    """Only a state of a type with reactions has its own `reaction`, `counts` and `score`."""

    type: str
    id: str
    liked: bool
    count: int
    live: bool  # False if Redis could not answer, so that unsynced changes are not included.

    reaction = cast("str | None", None)
    counts = cast("dict[str, int] | None", None)
    score = cast("int | None", None)
    views = cast("int | None", None)  # Of a type that counts them. An Outcome has none.


@dataclass
class Outcome(State):
    changed: bool  # False for a repeat.


@dataclass
class Viewed:
    views: int
    counted: bool  # False for a repeat, a crawler or a prefetch.


@dataclass
class Liker:
    user: Any
    liked_at: datetime

    reaction = cast("str | None", None)


@dataclass
class Liked:
    type: str
    id: str
    liked_at: datetime

    reaction = cast("str | None", None)


@dataclass
class Ranked:
    type: str
    id: str
    count: int  # The likes made in the period that still stand.

    score = cast("int | None", None)  # The sum of their weights, on a type with reactions.


@dataclass
class HotItem:
    type: str
    id: str
    reads: int  # Anonymous reads while it was hot.
    writes: int  # Changes that were synced.
