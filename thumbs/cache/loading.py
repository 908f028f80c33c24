"""Loading what scripts found missing, in one set of queries for any number of them."""

from collections.abc import Iterable, Sequence
from threading import Lock
from typing import NamedTuple

from thumbs.db import details, stored
from thumbs.ops.metrics import ITEM_MISSES, PAIR_MISSES, USER_MISSES
from thumbs.redis import entries
from thumbs.redis.client.connection import send_many
from thumbs.redis.client.script import Command
from thumbs.redis.keys import Shard, by_shard
from thumbs.registry import stored_type
from thumbs.values.items import Item, Pair
from thumbs.values.people import Person
from thumbs.values.rules import LISTED, UNLISTED, Rule

_item_locks = [Lock() for _ in range(64)]


class Miss(NamedTuple):
    """What a shard lacks, and the mark that it had then."""

    shard: Shard
    mark: str
    items: list[Item]
    users: list[str]
    pairs: list[Pair]  # Those of the request that may need a lookup of their own.
    # For a read, which can do without the cache: the load leaves each item's count here.
    loaded: dict[Item, str] | None = None


def load(misses: Iterable[Miss]) -> list[Command]:
    """Read MySQL. Give the commands that fill Redis, to be sent ahead of the next try."""
    merged: dict[tuple[Shard, str, bool], Miss] = {}
    for miss in (misses := list(misses)):
        shard, mark, items, users, pairs, loaded = miss
        kind = (shard, mark, loaded is not None)
        whole = merged.get(kind) or merged.setdefault(kind, Miss(shard, mark, [], [], [], loaded))
        whole.items.extend(items)
        whole.users.extend(users)
        whole.pairs.extend(pairs)
    if cold_items := [miss for miss in merged.values() if miss.items]:
        counts = _fill_items(cold_items)
        for miss in misses:
            if miss.loaded is not None:
                miss.loaded.update({item: counts[item] for item in miss.items if item in counts})
    return _user_fills([miss for miss in merged.values() if miss.pairs])


def _user_fills(misses: Sequence[Miss]) -> list[Command]:
    cold_users = [set(miss.users) for miss in misses]
    likes = stored.likes_of(everyone := set().union(*cold_users))
    lookups = [
        [pair for pair in miss.pairs if pair[1] in likes.heavy or pair[1] not in users]
        for miss, users in zip(misses, cold_users, strict=True)
    ]
    rows = stored.rows([pair for pairs in lookups for pair in pairs])
    USER_MISSES.inc(len(everyone))
    PAIR_MISSES.inc(sum(map(len, lookups)))

    reactions = likes.reactions | {pair: row.reaction for pair, row in rows.items() if row.reaction}
    sharded = {user: by_shard(items) for user, items in likes.complete.items()}
    fills = []
    for (shard, mark, *_), users, pairs in zip(misses, cold_users, lookups, strict=True):
        for user in users - likes.heavy:
            person = Person(user, likes.fingerprints.get(user, ""))
            if user in likes.complete:
                own = {item: likes.complete[user][item] for item in sharded[user].get(shard, ())}
                fills.append(
                    entries.fill_user(shard, mark, person, entries.COMPLETE, own, reactions)
                )
            else:
                fills.append(entries.fill_user(shard, mark, person, entries.NO_USER, {}, {}))
        for user, states in _by_user(pairs, rows).items():
            # A partial set that has gone meanwhile is not begun again without its fingerprint.
            marker = entries.PARTIAL if user in likes.heavy else None
            person = Person(user, likes.fingerprints.get(user, ""))
            fills.append(entries.fill_user(shard, mark, person, marker, states, reactions))
    return fills


def _by_user(pairs: Iterable[Pair], rows: dict[Pair, stored.Row]) -> dict[str, dict[Item, int]]:
    states: dict[str, dict[Item, int]] = {}
    for item, user in pairs:
        row = rows.get((item, user))
        states.setdefault(user, {})[item] = row.liked_ms if row else entries.NO_ROW
    return states


def _fill_items(misses: Sequence[Miss]) -> dict[Item, str]:
    """Load counts. Of many threads that miss one item, the first asks MySQL and the rest wait."""
    with _item_locks[hash(misses[0].items[0]) % len(_item_locks)]:
        replies = send_many([("MGET", *[m.shard.count + i for i in m.items]) for m in misses])
        cold = [
            {
                i: value
                for i, value in zip(m.items, reply, strict=True)
                if not entries.is_known(value, stored_type(i.type).policy)
            }
            for m, reply in zip(misses, replies, strict=True)
        ]
        asked = {item for items in cold for item in items}
        counts, rules = stored.tallies(asked), details.rules(asked)
        ITEM_MISSES.inc(len(asked))
        # Any id at all is an external item, so one that nobody likes is as good as absent.
        real = {
            item
            for item, n in counts.items()
            if n.people or not stored_type(item.type).external or _is_listed(rules.get(item))
        }
        send_many(
            [
                entries.fill_items(
                    m.shard, m.mark, items, counts, rules, real, optional=m.loaded is not None
                )
                for m, items in zip(misses, cold, strict=True)
                if items
            ]
        )
    return {item: entries.entry(item, counts, rules) for item in asked}


def _is_listed(rule: Rule | None) -> bool:
    return rule is not None and LISTED in rule.policy and rule.state != UNLISTED
