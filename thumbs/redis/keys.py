"""Every Redis key. docs/architecture.md says what each holds."""

from binascii import crc_hqx
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2s
from itertools import count
from typing import NamedTuple, TypeVar
from zlib import crc32

from thumbs.conf import conf

CLUSTER_SLOTS = 16384
OWNER = "thumb:owner"
# Patterns, which match under any number of shards.
ANY, ANY_META, ANY_TICKET = "thumb:*", "thumb:meta:*", "thumb:ticket:*"
ANY_SLICES = ("thumb:temp:*:open", "thumb:temp:*:sealed")

Thing = TypeVar("Thing")


class ViewKeys(NamedTuple):
    state: str
    open: str
    sealed: str
    stored: str
    viewers: str
    limits: str


class Shard:
    """The keys of one shard. They share a hash tag, so one script can touch them all."""

    def __init__(self, number: int, of: int) -> None:
        tag = "{" + _tag(number, of) + "}"
        self.number, self.slot = number, _slot(tag[1:-1])
        self.meta = f"thumb:meta:{tag}"
        self.open = f"thumb:temp:{tag}:open"
        self.net = f"thumb:temp:{tag}:net"
        self.sealed = f"thumb:temp:{tag}:sealed"
        self.open_reactions = reactions_of(self.open)
        self.sealed_reactions = reactions_of(self.sealed)
        self.slices = (self.meta, self.open, self.net, self.sealed)
        # Prefixes, to which a user's id, an item or another name is added.
        self.cached = f"thumb:{tag}:"
        self.likes = f"{self.cached}user:"
        self.count = f"{self.cached}item:"
        self.recent = f"{self.cached}recent:"
        self.tickets = f"thumb:ticket:{tag}:"
        self.limits = f"thumb:limit:{tag}:"
        self.unknown_ids = f"{self.limits}unknown"
        own = f"thumb:views:{tag}"
        self.views = ViewKeys(
            own, f"{own}:open", f"{own}:sealed", f"{self.cached}views", f"{own}:seen", f"{own}:rate"
        )


def reactions_of(slice_key: str) -> str:
    return f"{slice_key}:reactions"


def _slot(tag: str) -> int:
    return crc_hqx(tag.encode(), 0) % CLUSTER_SLOTS


def _tag(number: int, of: int) -> str:
    """Find a tag whose slot is mid-way in the shard's share, so that shards spread evenly."""
    if of == 1:
        return "0"
    width = CLUSTER_SLOTS / of
    return next(
        tag
        for tag in (f"{number}of{of}.{salt}" for salt in count())
        if abs(_slot(tag) - (number + 0.5) * width) <= width / 8
    )


@cache
def layout(of: int) -> tuple[Shard, ...]:
    return tuple(Shard(number, of) for number in range(of))


def shards() -> tuple[Shard, ...]:
    return layout(conf().shards)


def shard_of(name: str) -> Shard:
    every = shards()
    return every[shard_number(name, len(every))] if len(every) > 1 else every[0]


def shard_number(name: str, of: int) -> int:
    """Say which of so many shards has an item. MySQL's CRC32 gives the same number."""
    return crc32(name.encode()) % of


def by_shard(
    things: Iterable[Thing], item_of: Callable[[Thing], str] = str
) -> dict[Shard, list[Thing]]:
    """Group items, or things that each have one."""
    every = shards()
    if len(every) == 1:
        listed = list(things)
        return {every[0]: listed} if listed else {}
    groups = defaultdict(list)
    for thing in things:
        groups[shard_of(item_of(thing))].append(thing)
    return groups


def entrance() -> Shard:
    """Give the shard that has every ticket and limit, so that one call can admit many requests."""
    return shards()[0]


def tickets(names: Iterable[str]) -> list[str]:
    """A key does not show the name, as a revocation outlasts its user's erasure."""
    prefix = entrance().tickets
    return [prefix + blake2s(name.encode(), digest_size=16).hexdigest() for name in names]


def limit(scope: str, subject: str) -> str:
    return f"{entrance().limits}{scope}:{subject}"


def limited_users(day: str) -> str:
    return f"thumb:limited:{day}"


def ranking(type_name: str, span: str) -> str:
    return f"thumb:ranks:{type_name}:{span}"


def hot_reads(minute: int) -> str:
    return f"thumb:hot:{minute}"
