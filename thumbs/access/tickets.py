"""Credentials whose standing Redis remembers for a minute, so that checking one needs no SQL.

A ticket is checked by the same script call that serves the request. Its short life bounds how
long an old Redis snapshot can revive one that was revoked.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from thumbs.conf import conf
from thumbs.errors import Unavailable
from thumbs.redis import keys
from thumbs.redis.client.connection import send_many

LIFE = 60
# A revocation leaves an empty value, which blocks a `remember` that read MySQL before it.
_REVOKED, _REVOKED_LIFE = "", 3600


class Credential:
    """What an authentication class may put in `request.auth` to tell the API who is calling."""

    from_host = False  # The host system vouches for the user, who may like external items.
    is_service = False  # The host's own server is calling, so no per-address limit applies.


class Ticket(Credential):
    """A credential that is believed only after `check()`, or after a script has seen its key."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.checked = False

    def verify(self) -> float:
        """Ask MySQL. Give the seconds until it expires, or raise AuthenticationFailed."""
        raise NotImplementedError

    def check(self) -> None:
        if self.checked or recall([self.name]):
            self.checked = True
        else:
            self.renew()

    def renew(self) -> None:
        remember({self.name: "1"}, self.verify())
        self.checked = True


def recall(names: Iterable[str]) -> dict[str, str]:
    """Give what is remembered under each name. With Redis down, that is nothing."""
    groups = keys.by_shard(names)
    try:
        replies = send_many(
            [("MGET", *[shard.ticket + name for name in group]) for shard, group in groups.items()]
        )
    except Unavailable:
        return {}
    return {
        name: value
        for group, values in zip(groups.values(), replies, strict=True)
        for name, value in zip(group, values, strict=True)
        if value
    }


def remember(values: Mapping[str, str], seconds: float = LIFE) -> None:
    """Remember what MySQL has just said, unless it was revoked in the meantime."""
    life_ms = max(int(min(seconds, LIFE) * 1000), 1)
    with suppress(Unavailable):
        send_many([("SET", keys.ticket(n), v, "PX", life_ms, "NX") for n, v in values.items()])


def revoke(names: Iterable[str]) -> None:
    """Make every process ask MySQL from now on, or raise Unavailable.

    Call it inside the transaction that withdraws the credentials, so that both happen or neither.
    """
    send_many(
        [("SET", keys.ticket(name), _REVOKED, "EX", _REVOKED_LIFE) for name in names],
        replicas=conf().min_replicas,
    )
