"""What a ranking is of, and what it is made of."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from heapq import nsmallest
from typing import NamedTuple, Self

DAYS = {"day": 1, "week": 7, "month": 30, "trending": 7}
PERIODS = (*DAYS, "all")
EVER = date.max  # The last day of the period `all`.


class Ranking(NamedTuple):
    item_type: str
    period: str
    day: date  # The last of the period.
    group: str = ""  # Empty for all the type's items.

    @property
    def first_day(self) -> date:
        return date.min if self.period == "all" else self.day - timedelta(DAYS[self.period] - 1)


class Place(NamedTuple):
    """An item's figures in a period."""

    id: str
    points: int  # What ranks it: its score or, when trending, its weighted score.
    likes: int
    score: int

    def rank(self) -> tuple[int, str]:
        """Give what sorts the best first."""
        return -self.points, self.id


class Top(NamedTuple):
    """A ranking's first places, in order and with none missing. Each has points above zero."""

    places: list[Place]
    is_whole: bool  # Whether no item ranks after them.

    @classmethod
    def of(cls, everyone: Iterable[Place], size: int) -> Self:
        best = nsmallest(size + 1, (each for each in everyone if each.points > 0), key=Place.rank)
        return cls(best[:size], len(best) <= size)

    def has(self, size: int) -> bool:
        return self.is_whole or len(self.places) >= size

    def covers(self, place: Place) -> bool:
        """Tell whether all that rank above a place are known."""
        return self.is_whole or (bool(self.places) and place.rank() <= self.places[-1].rank())

    def after(self, changed: Mapping[str, Place | None], size: int) -> Self:
        """Give the top once items have changed. None is for one that has no place."""
        kept = [each for each in self.places if each.id not in changed]
        moved = [each for each in changed.values() if each and each.points > 0]
        places = sorted([*kept, *filter(self.covers, moved)], key=Place.rank)
        return type(self)(places[:size], self.is_whole and len(places) <= size)
