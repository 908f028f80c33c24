"""Liking and unliking."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from thumbs import reactions
from thumbs.access.callers import Caller
from thumbs.cache.loading import Miss
from thumbs.cache.operations import Operation, hear_admissions
from thumbs.conf import conf
from thumbs.errors import (
    BacklogFull,
    ItemClosed,
    ItemNotFound,
    NotFound,
    OwnItem,
    Refused,
    ThumbsError,
    UnknownReaction,
    UserNotFound,
)
from thumbs.ops import metrics
from thumbs.redis import state
from thumbs.redis.client.connection import send_each
from thumbs.redis.client.script import Command
from thumbs.redis.keys import Shard, by_shard
from thumbs.registry import ItemType
from thumbs.sync import durability
from thumbs.values.items import Item
from thumbs.values.people import directory
from thumbs.values.states import Outcome
from thumbs.values.tallies import NO_OTHERS, PLAIN, parts_of

_REFUSALS = {state.NO_ITEM: ItemNotFound, state.CLOSED: ItemClosed, state.OWN_ITEM: OwnItem}


class Write(Operation):
    """Sets one user's state for one item."""

    hidden = False  # If so, it takes effect, but answers as for an absent item.
    reaction = PLAIN
    others = NO_OTHERS  # The item's reactions after the write.
    guard: state.Guard = ()

    def __init__(
        self,
        caller: Caller,
        item_type: ItemType,
        item_id: object,
        liked: bool,
        bulk: bool = False,
        reaction: str | None = None,
    ) -> None:
        """A `bulk` write waits for the others of its shard, and leaves room in the backlog."""
        canonical = item_type.canonical(item_id)
        self.caller, self.item, self.bulk = caller, Item.of(item_type.name, canonical), bulk
        self.outcome = Outcome(item_type.name, canonical, liked, 0, True, False)
        self.item_type, self.palette = item_type, reactions.palette(item_type)
        if item_type.policy:
            self.guard = (item_type.policy, state.OWN_KEY)
        if liked and self.palette:
            self.reaction = self.palette.stored(reaction)
        elif liked and reaction is not None:
            raise UnknownReaction(())

    @property
    def needs_external_id(self) -> bool:
        """Tell whether the owner is refused, and is known by the host's id, not by a key."""
        return not self.item_type.self_likes and self.item_type.external and bool(directory())

    @property
    def actor(self) -> str:
        """Give the user as the item's rule would name its owner."""
        named = self.guard[1] if self.guard else ""
        return self.caller.person.id if named == state.OWN_KEY else named

    def act_as(self, external_id: str | None) -> None:
        self.guard = (self.item_type.policy, external_id or "")

    def answer(self) -> Outcome:
        result = self.result()
        if isinstance(result, ThumbsError):
            raise result
        return result

    def result(self) -> Outcome | NotFound | Refused:
        if error := self.error or (self.hidden and ItemNotFound()):
            if isinstance(error, Refused):
                metrics.REFUSED.inc()
                return error
            if not isinstance(error, NotFound):
                raise error
            metrics.NOT_FOUND.inc()
            return error
        (metrics.CHANGED if self.outcome.changed else metrics.REPEATED).inc()
        if self.palette:
            self.palette.describe(self.outcome, self.others, self.reaction)
        return self.outcome

    def hide(self) -> None:
        """Refuse a like of an item that the user may not see. An unlike still takes effect."""
        self.hidden, self.done = True, self.outcome.liked

    def disown(self) -> None:
        self.fail(UserNotFound())


def begin_write(
    user: Any,
    caller: Caller,
    item_type: ItemType,
    item_id: object,
    liked: bool,
    reaction: str | None = None,
) -> Write:
    """Give the write that a user asks for. It costs no I/O, unless the type hides items."""
    write = Write(caller, item_type, item_id, liked, reaction=reaction)
    if not caller.claim and not caller.person.id:
        raise UserNotFound
    if write.guard and write.needs_external_id:
        write.act_as(getattr(caller.claim or user, "external_id", None))
    if item_type.hides:
        caller.settle()
        if item_type.hidden_from(user, [write.outcome.id]):
            write.hide()
    return write


def attempt(writes: Sequence[Write], fills: Sequence[Command]) -> None:
    """Send the writes in one script call per shard, after the commands that fill the cache."""
    durability.require()
    groups = by_shard(writes, attrgetter("item"))
    calls = [
        state.write(
            shard,
            [
                (
                    (c := w.caller).person,
                    c.tickets(),
                    c.limits(),
                    w.item,
                    w.outcome.liked,
                    w.reaction,
                    w.guard,
                )
                for w in group
            ],
            mode="whole" if group[0].bulk else "each",
        )
        for shard, group in groups.items()
    ]
    replies = send_each([*fills, *calls], replicas=conf().min_replicas)[len(fills) :]
    for (shard, group), reply in zip(groups.items(), replies, strict=True):
        if isinstance(reply, list) and reply[0] == "ok":
            _take(shard, group, reply)
            continue
        for write in group:
            if isinstance(reply, Exception):
                write.fail(reply)
            elif reply[0] == "full":
                write.fail(BacklogFull())
            else:
                write.hindrances = ((shard, reply),)


def _take(shard: Shard, writes: Sequence[Write], reply: list[Any]) -> None:
    unmade = []
    for write, code, number in zip(writes, reply[2::2], reply[3::2], strict=True):
        if 0 <= code <= state.CHANGED:
            outcome, write.done = write.outcome, True
            outcome.changed = code == state.CHANGED
            if isinstance(number, int):
                outcome.count = number
            else:
                outcome.count, write.others = parts_of(number)
        else:
            unmade.append((write, code, number))
    hear_admissions(unmade)
    for write, code, number in unmade:
        if code in _REFUSALS:
            write.fail(_REFUSALS[code]())
        elif code == state.MISS and number:
            write.misses = (_miss(shard, reply[1], write, number),)
        elif code == state.NO_USER and not write.dispute(shard):
            write.disown()


def _miss(shard: Shard, mark: str, write: Write, cold: int) -> Miss:
    item, user = write.item, write.caller.person.id
    return Miss(
        shard,
        mark,
        items=[item] if cold & state.COLD_ITEM else [],
        users=[user] if cold & state.COLD_USER else [],
        pairs=[(item, user)] if cold & (state.COLD_USER | state.COLD_PAIR) else [],
    )
