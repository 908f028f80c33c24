"""An item's count and its reactions, and how Redis spells them.

In every store, a type's **plain** reaction has the name "". So it is just what a like of a type
without reactions is, and only the others cost anything more.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import sha1
from types import MappingProxyType
from typing import NamedTuple, Self

import orjson

PLAIN = ""
NO_OTHERS: Mapping[str, int] = MappingProxyType({})


class Tally(NamedTuple):
    """As text it is `12`, or `12{"love":3}` if any reaction is not the plain one."""

    people: int
    others: Mapping[str, int] = NO_OTHERS

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*parts_of(text.partition(";")[0]))  # A rule may follow.

    def __str__(self) -> str:
        others = orjson.dumps(dict(self.others)).decode() if self.others else ""
        return f"{self.people}{others}"

    def moved(self, before: str | None, after: str | None) -> "Tally":
        """Give the tally once a user has changed their reaction. None stands for no like."""
        others = Counter(self.others)
        others[after or PLAIN] += 1
        others[before or PLAIN] -= 1
        del others[PLAIN]
        return Tally(max(self.people + (after is not None) - (before is not None), 0), +others)


def parts_of(tally: str) -> tuple[int, Mapping[str, int]]:
    start = tally.find("{")
    return (
        (int(tally[:start]), orjson.loads(tally[start:])) if start > 0 else (int(tally), NO_OTHERS)
    )


def reaction_member(member: str) -> str:
    """A sorted set of likes has this beside the member of a like that is not plain."""
    return f"={member}"


@lru_cache(maxsize=4096)
def reaction_score(reaction: str) -> str:
    """Give the score of that member, as write.lua does. It is below -1, as no like's is."""
    return str(-2 - int(sha1(reaction.encode(), usedforsecurity=False).hexdigest()[:12], 16))


def reaction_with(score: object, names: Iterable[str]) -> str:
    """Give the one of the names that has this score, or else the plain reaction."""
    return next((n for n in names if reaction_score(n) == str(score)), PLAIN) if score else PLAIN
