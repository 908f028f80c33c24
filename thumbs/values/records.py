"""What a slice asks the sync to do, and how Redis spells it: a member and its score.

A hash beside the slice has the reactions that are not plain, by member.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Final, Literal, NamedTuple, Self

from thumbs.values.items import Item
from thumbs.values.tallies import PLAIN

LIKE: Final = "like"  # The user's final state is "liked". The score is the stamp.
UNLIKE: Final = "unlike"  # It is "not liked". The score is minus the stamp.
IMPORT: Final = "import"  # A like from a file. The score is its time in milliseconds.
# Remove the row if its user or item is gone; with no user, recount the item. The score is 0.
REFRESH: Final = "refresh"

FIRST_STAMP = 10**15  # September 2001 in microseconds, and the year 33658 in milliseconds.


class Record(NamedTuple):
    item: Item
    user: str = ""
    kind: Literal["like", "unlike", "import", "refresh"] = REFRESH
    time: int = 0  # When the user acted, in microseconds since 1970.
    stamp: int = 0  # A like's or an unlike's place in the order of its shard's changes.
    reaction: str = PLAIN
    previous: str | None = None  # Once it is stored: the reaction of the row that it replaced.

    @classmethod
    def imported(cls, item: Item, user: str, ms: int, reaction: str = PLAIN) -> Self:
        return cls(item, user, IMPORT, ms * 1000, reaction=reaction)

    @property
    def ms(self) -> int:
        return self.time // 1000

    @property
    def member(self) -> str:
        return f"{self.item}:{self.user}"

    @property
    def score(self) -> int:
        return -self.stamp if self.kind == UNLIKE else self.stamp or self.ms


def decode(
    members_and_scores: Sequence[str],
    steps: str | None = None,
    reactions: Iterable[str | None] = (),
) -> Iterator[Record]:
    """Read a slice, in order. `steps` says how far stamps run ahead of the clock: see tick.lua."""
    # Text sorts faster than tuples do, and records that are made in order lie together in memory.
    lines = sorted(
        f"{item}\0{user}\0{score}\0{reaction or PLAIN}"
        for (item, _, user), score, reaction in zip(
            map(str.rpartition, members_and_scores[::2], repeat(":")),
            members_and_scores[1::2],
            chain(reactions, repeat(PLAIN)),
            strict=False,
        )
    )
    numbers = [int(steps[n : n + 16]) for n in range(0, len(steps), 16)] if steps else []
    starts, skews = numbers[::2], [0, *numbers[1::2]]
    item, make = Item(), Record._make
    for line in lines:
        name, user, text, reaction = line.rsplit("\0", 3)
        item, score = item if item == name else Item(name), int(float(text))
        if (stamp := abs(score)) >= FIRST_STAMP:
            kind, time = LIKE if score > 0 else UNLIKE, stamp - skews[bisect_right(starts, stamp)]
        else:
            kind, time, stamp = IMPORT if score else REFRESH, score * 1000, 0
        yield make((item, user, kind, time, stamp, reaction, None))
