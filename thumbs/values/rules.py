"""An item's rule: what of its details decides on a like. Redis keeps it after the item's tally.

A type's **policy** has a letter for each option that gives every item a rule. A cached rule names
the policy that it was made under, so a change of settings outdates it at once.
"""

from functools import cache
from typing import NamedTuple

from thumbs.errors import ItemClosed, ItemNotFound, OwnItem, ThumbsError

LISTED, NO_SELF, OPEN_FIELD = "l", "s", "o"
OPEN, CLOSED, UNLISTED = "", "c", "u"
EDGE = ";"


class Rule(NamedTuple):
    """As text it is `;policy,state,owner;`, or nothing at all for an ordinary item.

    A script that finds it outdated leaves `;?token;`, which only a load that saw it may replace.
    """

    policy: str = ""
    state: str = OPEN
    owner: str = ""  # Only if they may not like the item.

    @classmethod
    def after(cls, cached: str) -> "Rule | None":
        """Give the rule that follows a cached tally, or None if it must be loaded."""
        if not cached.endswith(EDGE):
            return NO_RULE
        text = cached.split(EDGE)[1]
        return None if text.startswith("?") else cls(*text.split(","))

    def __str__(self) -> str:
        return f"{EDGE}{','.join(self)}{EDGE}" if any(self) else ""

    def refusal(self, actor: str) -> ThumbsError | None:
        """Judge a like as write.lua does. `actor` is its user, spelt as an owner would be."""
        if self.state:
            return ItemClosed() if self.state == CLOSED else ItemNotFound()
        return OwnItem() if self.owner and self.owner == actor else None


NO_RULE = Rule()


@cache
def listed_starts(policy: str) -> tuple[str, ...]:
    """Give what follows the first edge in a listed item's rule. It spares a read the parsing."""
    return tuple(str(Rule(policy, state)).strip(EDGE) for state in (OPEN, CLOSED))
