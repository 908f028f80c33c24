"""Looking at the changes that MySQL does not have yet."""

from collections.abc import Collection
from heapq import nlargest

from thumbs.redis.client.connection import send, send_many
from thumbs.redis.keys import Shard, shard_of, shards
from thumbs.redis.slices import FIRST_STAMP, Record, parse

Pair = tuple[str, str]


def newest(size: int) -> list[Record]:
    """Give the latest likes and unlikes that wait in any slice."""
    # Scores are stamps, negative for an unlike, so the latest lie at the two ends.
    replies = send_many(
        [
            ("ZRANGE", key, *end, "LIMIT", 0, size, "WITHSCORES")
            for shard in shards()
            for key in (shard.open, shard.sealed)
            for end in (("+inf", FIRST_STAMP, "BYSCORE", "REV"), ("-inf", "(0", "BYSCORE"))
        ]
    )
    records = [record for reply in replies for record in parse(reply)]
    return nlargest(size, records, key=lambda record: abs(record[2]))


def unliked(pairs: Collection[Pair]) -> set[Pair]:
    """Give those of the (item, user) pairs whose latest waiting change is an unlike."""
    scores = send_many(
        [
            ("ZSCORE", key, f"{item}:{user}")
            for item, user in pairs
            for key in (shard_of(item).open, shard_of(item).sealed)
        ]
    )
    return {
        pair
        for pair, in_open, in_sealed in zip(pairs, scores[::2], scores[1::2], strict=True)
        if float(in_open or in_sealed or 0) < 0
    }


def cached_likes(shard: Shard, user: str, size: int) -> list[str]:
    """Give up to `size` items that the user's cached set says they like. It has all that wait."""
    members = send(("ZRANGE", shard.likes + user, "(0", "+inf", "BYSCORE", "LIMIT", 0, size + 1))
    return [member for member in members if member != "*"][:size]
