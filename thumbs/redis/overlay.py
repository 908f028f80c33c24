"""The sorted sets whose unsynced likes and unlikes a list lays over MySQL's rows."""

from collections.abc import Mapping, Sequence

from thumbs.redis.client.connection import send_many
from thumbs.redis.client.script import Script
from thumbs.redis.keys import Shard

MAX_SIZE = 500  # Of a read, at which a script holds Redis for about a millisecond.

_likes = Script("overlay_likes")
_scores = Script("overlay_scores")

Sets = Mapping[Shard, str]  # The key of a list's sorted set in each shard that has one.


class MarkMoved(Exception):
    """A slice was released between two reads, so they do not fit together."""


def likes(sets: Sets, *, until: int, size: int) -> tuple[dict[Shard, str], list[tuple[int, str]]]:
    """Give the mark of each open shard, and (ms, member) for the likes that may be unsynced.

    From each set come all the likes made at `until`, and `size` earlier ones with their ties.
    """
    replies = send_many([_likes((shard.meta, key), (until, size)) for shard, key in sets.items()])
    marks: dict[Shard, str] = {}
    found: list[tuple[int, str]] = []
    for shard, reply in zip(sets, replies, strict=True):
        if reply:
            marks[shard], flat = reply
            found += zip(map(int, flat[1::2]), flat[::2], strict=True)
    return marks, found


def scores(
    sets: Sets, marks: Mapping[Shard, str], members: Mapping[Shard, Sequence[str]]
) -> dict[str, int]:
    """Give the score of each member that its set has: a time, or else a number below 0."""
    replies = send_many(
        [_scores((s.meta, sets[s]), (mark, *members.get(s, ()))) for s, mark in marks.items()]
    )
    if None in replies:
        raise MarkMoved
    return {
        member: int(score)
        for shard, reply in zip(marks, replies, strict=True)
        for member, score in zip(members.get(shard, ()), reply, strict=True)
        if score
    }
