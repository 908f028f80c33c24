"""What a slice asks the sync to do, and how Redis spells it: a member and its score.

A hash beside the slice has the reactions that are not plain, by member.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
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
    reactions: Sequence[str | None] | None = None,
) -> list[Record]:
    """Read a slice. `steps` says how far stamps run ahead of the clock: see tick.lua."""
    numbers = [int(steps[n : n + 16]) for n in range(0, len(steps), 16)] if steps else []
    starts, skews = numbers[::2], [0, *numbers[1::2]]
    records, as_item = [], cache(Item)
    for member, text in zip(members_and_scores[::2], members_and_scores[1::2], strict=True):
        item, _, user = member.rpartition(":")
        score = int(float(text))
        if (stamp := abs(score)) >= FIRST_STAMP:
            time = stamp - skews[bisect_right(starts, stamp)]
            records.append(Record(as_item(item), user, LIKE if score > 0 else UNLIKE, time, stamp))
        else:
            records.append(Record(as_item(item), user, IMPORT if score else REFRESH, score * 1000))
    for n, reaction in enumerate(reactions or ()):
        if reaction:
            records[n] = Record(*records[n][:5], reaction)
    return records
