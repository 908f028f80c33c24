"""A write or a read on its way through the cache. Any number can make the trip together."""

from collections.abc import Iterable
from typing import Any

from thumbs.access.admission import refusals
from thumbs.access.callers import DOUBTED, HINTED, REMEMBERED, VERIFIED, Caller
from thumbs.cache.loading import Miss
from thumbs.redis.keys import Shard
from thumbs.redis.state import NO_TICKET
from thumbs.values.items import Item

Hindrance = tuple[Shard, list[Any]]  # A shard that took no operation, and its script's reply.


class Operation:
    """What it still needs is noted on it, so that any thread can see to that."""

    caller: Caller
    done = False
    error: Exception | None = None
    offline: tuple[Item, ...] = ()  # The items that a read leaves to MySQL alone.
    misses: tuple[Miss, ...] = ()
    loads: tuple[Miss, ...] = ()  # The misses of its last try, which have been loaded since.
    cold_views: tuple[tuple[str, Item], ...] = ()  # Each with the mark of its shard's views.
    hindrances: tuple[Hindrance, ...] = ()
    # Shards whose cache says that the caller's key is nobody's, or somebody else's.
    disputed: tuple[Shard, ...] = ()

    @property
    def empty(self) -> bool:
        """Tell whether it needs no script, and so nothing but the proof of its caller."""
        return False

    def answer(self) -> Any:
        """Give the result of an operation that is done, or raise its error."""
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        self.done, self.error = True, error

    def give_up(self, error: Exception) -> None:
        """End an operation that Redis could not serve."""
        self.fail(error)

    def disown(self) -> None:
        """Go on without a user who turned out to be gone."""
        raise NotImplementedError

    def dispute(self, shard: Shard) -> bool:
        """Have the database say who the caller is. False if there is nothing that it could add."""
        caller = self.caller
        if caller.proof is not VERIFIED:
            caller.proof = DOUBTED
        elif caller.person.fingerprint:
            self.disputed += (shard,)
        else:
            return False
        return True


def hear_admissions(verdicts: Iterable[tuple[Operation, int, float]]) -> None:
    """Note what write.lua's code and number for each operation say of its tickets and limits."""
    limited = {}
    for operation, code, number in verdicts:
        caller = operation.caller
        if code == NO_TICKET:
            caller.proof = DOUBTED
        elif code < 0:
            limited[operation] = caller.limits()[-code - 1], number
        else:
            caller.limited = False
            if caller.proof is HINTED:
                caller.proof = REMEMBERED
    if limited:
        for operation, error in zip(limited, refusals(list(limited.values())), strict=True):
            operation.fail(error)
