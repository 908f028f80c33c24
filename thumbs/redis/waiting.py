"""Looking at the changes that MySQL does not have yet."""

from collections.abc import Collection
from heapq import nlargest
from operator import attrgetter

from thumbs.redis.client.connection import send, send_many
from thumbs.redis.keys import Shard, shard_of, shards
from thumbs.values.items import Item, Pair
from thumbs.values.records import FIRST_STAMP, UNLIKE, Record, decode


def newest(size: int) -> list[Record]:
    """Give the latest likes and unlikes that wait in any slice."""
    # Scores are stamps, negative for an unlike, so the latest lie at the two ends.
    ends = (("+inf", FIRST_STAMP, "BYSCORE", "REV"), ("-inf", "(0", "BYSCORE"))
    records = []
    for shard in shards():
        steps, *pages = send_many(
            [("HGET", shard.meta, "steps")]
            + [
                ("ZRANGE", key, *end, "LIMIT", 0, size, "WITHSCORES")
                for key in (shard.open, shard.sealed)
                for end in ends
            ]
        )
        records += [record for page in pages for record in decode(page, steps)]
    return nlargest(size, records, key=attrgetter("time"))


def unliked(pairs: Collection[Pair]) -> set[Pair]:
    """Give those of the pairs whose latest waiting change is an unlike."""
    members = {Record(*pair).member: shard_of(pair[0]) for pair in pairs}
    scores = send_many(
        [("ZSCORE", key, m) for m, shard in members.items() for key in (shard.open, shard.sealed)]
    )
    latest = [
        part
        for member, in_open, in_sealed in zip(members, scores[::2], scores[1::2], strict=True)
        for part in (member, in_open or in_sealed or "0")
    ]
    return {(record.item, record.user) for record in decode(latest) if record.kind == UNLIKE}


def cached_likes(shard: Shard, user: str, size: int) -> list[Item]:
    """Give up to `size` items that the user's cached set says they like. It has all that wait."""
    members = send(("ZRANGE", shard.likes + user, "(0", "+inf", "BYSCORE", "LIMIT", 0, size + 1))
    return [Item(member) for member in members if member != "*"][:size]


def cached_states(shard: Shard, user: str) -> dict[Item, bool]:
    """Give whether the user likes each item in their cached set, if the shard is open."""
    (mark, closed), flat = send_many(
        [
            ("HMGET", shard.meta, "mark", "closed"),
            ("ZRANGE", shard.likes + user, 0, -1, "WITHSCORES"),
        ]
    )
    pairs = zip(flat[::2], flat[1::2], strict=True) if mark and not closed else ()
    return {Item(member): score[0] != "-" for member, score in pairs if member[0].isalpha()}
