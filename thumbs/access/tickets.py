"""What Redis remembers of credentials, for a minute, so that checking one needs no SQL.

A ticket's value says whom it stands for. Its short life bounds how long an old Redis snapshot can
revive one that was revoked.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from thumbs.conf import conf
from thumbs.errors import RedisUnavailable, Unavailable
from thumbs.redis import keys
from thumbs.redis.client.connection import send, send_many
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


def recall(names: Collection[str]) -> Sequence[str | None]:
    """Give what is remembered under each name, in order. With Redis down, that is nothing."""
    with suppress(RedisUnavailable):
        return send(("MGET", *keys.tickets(names))) if names else ()
    return [None] * len(names)


def remember(standings: Mapping[str, Standing]) -> None:
    """Remember what the database has just said, unless it was revoked in the meantime."""
    commands = []
    for names in batched(standings, 1000):
        args: list[object] = []
        for value, seconds in map(standings.__getitem__, names):
            args += (value, max(int(min(seconds, LIFE) * 1000), 1))
        commands.append(_remember(keys.tickets(names), args))
    with suppress(Unavailable):
        send_many(commands)


def revoke(names: Iterable[str]) -> None:
    """Make every process ask MySQL from now on, or raise Unavailable.

    Call it inside the transaction that withdraws the credentials, so that both happen or neither.
    """
    if conf().direct:
        return
    send_many(
        [("SET", key, _REVOKED, "EX", _REVOKED_LIFE) for key in keys.tickets(names)],
        replicas=conf().min_replicas,
    )
