"""Taking over a Redis that belongs to another database.

Its shards change hands first, which stops the old owner's processes, and the Redis as a whole last,
which lets this database's in. A run that dies in between can simply be made again.
"""

from collections.abc import Iterator
from typing import NamedTuple

from thumbs.db.identity import Identity
from thumbs.errors import ForeignRedis
from thumbs.redis import keys
from thumbs.redis.client.connection import ownership, send_unchecked
from thumbs.redis.client.ownership import set_owner
from thumbs.sync.apply import set_aside
from thumbs.values.records import Record, decode

PAGE = 1000


class Survey(NamedTuple):
    owner: str
    waiting: int  # Changes that the owner has not stored.
    is_copy: bool  # Whether this database is the owner under another name, and so can store them.


def survey() -> Survey | None:
    """Say what adopting would take over, or None if the Redis is this database's."""
    try:
        ownership().check(now=True)
    except ForeignRedis as refusal:
        waiting = sum(send_unchecked(("ZCARD", key)) for key in _keys(*keys.ANY_SLICES))
        is_copy = Identity.parse(refusal.owner).installed == Identity.parse(refusal.own).installed
        return Survey(refusal.owner, waiting, is_copy)
    return None


def adopt(found: Survey) -> None:
    """Keep a copy's shards. Make any other database's waiting changes dead letters."""
    own = ownership().own()
    send_unchecked(set_owner((keys.OWNER,), (found.owner, 1)))
    for meta in _keys(keys.ANY_META):
        send_unchecked(set_owner((meta,), (own, 1)))
    if not found.is_copy:
        cause = f"It waited in this Redis for the database {found.owner}."
        for key in _keys(*keys.ANY_SLICES):
            for records in _pages(key):
                set_aside([record for record in records if record.stamp], cause)
            send_unchecked(("UNLINK", key))
    for page in ownership().scan(keys.ANY_TICKET if found.is_copy else keys.ANY):
        if doomed := set(page) - {keys.OWNER}:
            send_unchecked(*[("UNLINK", key) for key in doomed])
    send_unchecked(set_owner((keys.OWNER,), (own, 1)))


def _keys(*patterns: str) -> set[str]:
    return {key for pattern in patterns for page in ownership().scan(pattern) for key in page}


def _pages(key: str) -> Iterator[Iterator[Record]]:
    for start in range(0, send_unchecked(("ZCARD", key)), PAGE):
        page = send_unchecked(("ZRANGE", key, start, start + PAGE - 1, "WITHSCORES"))
        yield decode(page, None, send_unchecked(("HMGET", keys.reactions_of(key), *page[::2])))
