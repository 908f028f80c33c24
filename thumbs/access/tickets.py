"""What Redis remembers of credentials, for a minute, so that checking one needs no SQL.

A ticket's value says whom it stands for. Its short life bounds how long an old Redis snapshot can
revive one that was revoked.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from thumbs.conf import conf
from thumbs.errors import Unavailable
from thumbs.redis import keys
from thumbs.redis.client.connection import send_each, send_many
from thumbs.redis.client.script import Script
from thumbs.values.batches import batched

LIFE = 60
SERVICE = "service"  # The value for a credential that names no user. Any other is a Person's text.
# A revocation leaves an empty value, which blocks a `remember` that read MySQL before it.
_REVOKED, _REVOKED_LIFE = "", 3600

_remember = Script("remember")


class Standing(NamedTuple):
    """What the database says of a credential that is good."""

    value: str
    seconds: float = LIFE  # Until it expires.


def recall(names: Iterable[str]) -> dict[str, str]:
    """Give what is remembered under each name. With Redis down, that is nothing."""
    groups = keys.by_shard(names)
    replies = send_each([("MGET", *map(shard.ticket, group)) for shard, group in groups.items()])
    return {
        name: value
        for group, values in zip(groups.values(), replies, strict=True)
        if isinstance(values, list)
        for name, value in zip(group, values, strict=True)
        if value
    }


def remember(standings: Mapping[str, Standing]) -> None:
    """Remember what MySQL has just said, unless it was revoked in the meantime."""
    commands = []
    for shard, group in keys.by_shard(standings).items():
        for names in batched(group, 1000):
            args: list[object] = []
            for value, seconds in map(standings.__getitem__, names):
                args += (value, max(int(min(seconds, LIFE) * 1000), 1))
            commands.append(_remember(list(map(shard.ticket, names)), args))
    with suppress(Unavailable):
        send_many(commands)


def revoke(names: Iterable[str]) -> None:
    """Make every process ask MySQL from now on, or raise Unavailable.

    Call it inside the transaction that withdraws the credentials, so that both happen or neither.
    """
    send_many(
        [("SET", keys.ticket(name), _REVOKED, "EX", _REVOKED_LIFE) for name in names],
        replicas=conf().min_replicas,
    )
