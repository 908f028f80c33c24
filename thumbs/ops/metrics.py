"""What a web process counts as it serves likes. The sync's figures are read from the stores.

The tallies are plain numbers, because prometheus_client's own would cost a like several times as
much. They need no lock: CPython does not switch threads inside a `+=` on built-in numbers.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Generic, TypeVar

Row = tuple[str, Sequence[str], Sequence[float]]  # A metric's name, label values and numbers.


class Count:
    __slots__ = ("numbers",)

    def __init__(self) -> None:
        self.numbers: list[float] = [0]

    def inc(self, amount: int = 1) -> None:
        self.numbers[0] += amount


class Timings:
    __slots__ = ("_bounds", "numbers")

    def __init__(self, bounds: Sequence[float]) -> None:
        self._bounds = bounds
        self.numbers: list[float] = [0] * (len(bounds) + 2)  # The buckets, +Inf and the sum.

    def observe(self, seconds: float) -> None:
        numbers = self.numbers
        numbers[bisect_left(self._bounds, seconds)] += 1
        numbers[-1] += seconds


Tally = TypeVar("Tally", Count, Timings)


class Family(Generic[Tally]):
    """A metric, with a tally for each set of label values. No client may choose a value."""

    def __init__(self, name: str, meaning: str, label_names: Sequence[str] = ()) -> None:
        self.name, self.meaning, self.label_names = name, meaning, label_names
        self.tallies: dict[tuple[str, ...], Tally] = {}
        families[name] = self

    def labels(self, *values: str) -> Tally:
        return self.tallies.get(values) or self.tallies.setdefault(values, self._new_tally())

    def _new_tally(self) -> Tally:
        raise NotImplementedError


class Counter(Family[Count]):
    def _new_tally(self) -> Count:
        return Count()


class Histogram(Family[Timings]):
    def __init__(
        self, name: str, meaning: str, label_names: Sequence[str] = (), *, buckets: Sequence[float]
    ) -> None:
        super().__init__(name, meaning, label_names)
        self.buckets = tuple(map(float, buckets))

    def _new_tally(self) -> Timings:
        return Timings(self.buckets)


families: dict[str, Family[Count] | Family[Timings]] = {}


def snapshot() -> list[Row]:
    """Give all that this process has counted."""
    return [
        (name, values, tally.numbers.copy())
        for name, family in families.copy().items()
        for values, tally in family.tallies.copy().items()
    ]


_outcomes = Counter("thumbs_writes", "Likes and unlikes, by outcome.", ["outcome"])
CHANGED = _outcomes.labels("changed")
REPEATED = _outcomes.labels("repeated")
NOT_FOUND = _outcomes.labels("not_found")
REFUSED = _outcomes.labels("refused")

_misses = Counter("thumbs_cache_misses", "Entries loaded into Redis.", ["kind"])
ITEM_MISSES = _misses.labels("item")
USER_MISSES = _misses.labels("user")
PAIR_MISSES = _misses.labels("pair")

LOCAL_HITS = Counter(
    "thumbs_local_cache_hits", "Counts served from the process's own cache."
).labels()
LIMITED = Counter("thumbs_limited", "Requests refused by a rate limit.", ["limit"])
REDIS_SECONDS = Histogram(
    "thumbs_redis_call_seconds",
    "Round trips to Redis.",
    buckets=(0.0005, 0.001, 0.002, 0.005, 0.01, 0.05, 0.25, 1),
).labels()
