"""Putting what MySQL holds into Redis, and the conventions of the keys that hold it."""

from collections.abc import Container, Iterable, Mapping
from itertools import chain
from random import randint
from secrets import token_hex

from thumbs.conf import conf
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.script import Command, Script
from thumbs.redis.keys import Shard, shard_of
from thumbs.values.batches import batched
from thumbs.values.items import Item, Pair
from thumbs.values.people import Person
from thumbs.values.rules import NO_RULE, Rule
from thumbs.values.tallies import Tally, reaction_member, reaction_score

ABSENT = "-"  # In place of a count: the item does not exist.
UNKNOWN = frozenset({None, "?"})  # In place of a count: MySQL must be asked.
ABSENT_TTL = 30
UNKNOWN_IDS = 10_000  # The most that reads may add to a shard's cache in that time.
NO_ROW = -2  # In place of the time of a like. An unlike that is not stored yet has -1.
# A user's set has a marker. Its sign says what the set holds; its size is the stamp of the
# user's first change in the latest slice that has any.
COMPLETE, PARTIAL, NO_USER = 1, -1, 0

_fill_user = Script("fill_user")
_fill_items = Script("fill_items")
_read_fingerprints = Script("read_fingerprints")
_doubt_rule = Script("doubt_rule")
_mark_created = Script("mark_created")
_mark_deleted = Script("mark_deleted")


def clean_ttl() -> int:
    """Give a clean key's life in seconds, spread so that keys do not expire together."""
    return randint(6 * 3600, 12 * 3600)


def fill_user(
    shard: Shard,
    mark: str,
    person: Person,
    marker: int | None,
    likes: Mapping[Item, int],
    reactions: Mapping[Pair, str],
) -> Command:
    """Make the command that caches a user's likes. With no marker, it only adds to their set."""
    ttl = ABSENT_TTL if marker == NO_USER else clean_ttl()
    members: list[object] = list(chain.from_iterable(zip(likes.values(), likes, strict=True)))
    for item in likes if reactions else ():
        if reaction := reactions.get((item, person.id)):
            members += (reaction_score(reaction), reaction_member(item))
    head = (mark, ttl, "" if marker is None else marker, person.fingerprint)
    return _fill_user((shard.meta, shard.likes + person.id), (*head, *members))


def fill_items(
    shard: Shard,
    mark: str,
    seen: Mapping[Item, str | None],
    counts: Mapping[Item, Tally],
    rules: Mapping[Item, Rule],
    real: Container[Item],
    *,
    optional: bool,
) -> Command:
    """Make the command that caches counts, and "absent" for the items that have none.

    `seen` has what each item's key held before MySQL was read. Anyone can make up ids, so those
    that are not `real` are kept briefly and, if `optional`, only up to a number.
    """

    def life(item: Item) -> int | str:
        """A refusal is brief, as no like gets through to have the sync check it."""
        return (
            ""
            if item not in real
            else ABSENT_TTL
            if rules.get(item, NO_RULE).state
            else clean_ttl()
        )

    values = (
        (str(counts.get(item, ABSENT)), str(rules.get(item, NO_RULE)), life(item), value or "")
        for item, value in seen.items()
    )
    return _fill_items(
        (shard.meta, shard.unknown_ids, *(shard.count + item for item in seen)),
        (mark, ABSENT_TTL, UNKNOWN_IDS if optional else "", *chain.from_iterable(values)),
    )


def entry(item: Item, counts: Mapping[Item, Tally], rules: Mapping[Item, Rule]) -> str:
    """Give what the item's key holds when it has no unsynced changes."""
    return f"{counts[item]}{rules.get(item, '')}" if item in counts else ABSENT


def is_known(cached: str | None, policy: str) -> bool:
    """Tell whether an item's key needs no load, for a type with this policy."""
    if cached is None or cached in UNKNOWN:
        return False
    return cached == ABSENT or ((rule := Rule.after(cached)) is not None and rule.policy == policy)


def doubt_rules(rules: Mapping[Item, Rule]) -> None:
    """Have Redis load the rule of each item again, unless it holds this one."""
    send_many(
        [
            _doubt_rule((shard_of(item).count + item,), (str(rule), token_hex(6), ABSENT_TTL))
            for item, rule in rules.items()
        ],
        replicas=conf().min_replicas,
    )


def fingerprints(shard: Shard, users: Iterable[str]) -> list[str | None]:
    pages = batched((shard.likes + user for user in users), 500)
    return [found for keys in pages for found in send(_read_fingerprints(keys))]


def drop_if_clean(shard: Shard, user: str) -> bool:
    """Forget a user's set. False if it has unsynced changes, or was not there."""
    return bool(send(("EXPIRE", shard.likes + user, 0, "XX")))


def mark_created(items: Iterable[Item]) -> list[int | None]:
    """Give, for each item, the age in ms of the oldest unsynced like under its id."""
    return send_many(
        [
            _mark_created((shard.count + item, shard.recent + item), (ABSENT_TTL,))
            for item in items
            for shard in (shard_of(item),)
        ]
    )


def mark_deleted(shard: Shard, *, items: Iterable[Item], users: Iterable[str]) -> None:
    send_many(
        [_mark_deleted((shard.count + item,), ("item", ABSENT_TTL)) for item in items]
        + [_mark_deleted((shard.likes + user,), ("user", ABSENT_TTL)) for user in users]
    )
