"""What a request must pass before it is served: its ticket, then its rate limits."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from thumbs.access import limits as rate_limits
from thumbs.access.tickets import Ticket
from thumbs.errors import RateLimited, RedisUnavailable, Unavailable
from thumbs.ops.metrics import LIMITED
from thumbs.redis import keys, state
from thumbs.redis.client.connection import send, transport


class Gate:
    """Rides along with the request's own script call where it can, and is passed only once."""

    __slots__ = ("limits", "ticket")

    def __init__(self, ticket: Ticket | None = None, limits: Sequence[state.Limit] = ()) -> None:
        self.ticket = ticket
        self.limits = limits

    def ticket_key(self) -> str | None:
        """Give the key that a script must find, if the ticket is not checked yet."""
        ticket = self.ticket
        return keys.ticket(ticket.name) if ticket and not ticket.checked else None

    def pass_alone(self) -> None:
        """Pass in round trips of its own. Each has one key, so a cluster can serve it too."""
        if self.ticket:
            self.ticket.check()
        for limit in self.limits:
            self.limits = (limit,)
            try:
                self.passed(send(state.write(None, limits=self.limits)))
            except RedisUnavailable:
                if not transport().clustered:
                    raise
                self.limits = ()  # The node that keeps this limit must not stop other shards.

    def pass_if_able(self) -> None:
        """Pass now. With Redis down, work that needs only MySQL goes on, unlimited."""
        try:
            self.pass_alone()
        except Unavailable:
            self.limits = ()

    def passed(self, reply: list[Any]) -> bool:
        """Read the reply of a script that carried the gate. If False, run the script again."""
        if self.ticket:
            if reply[0] == "ticket":
                self.ticket.renew()
                return False
            self.ticket.checked = True
        if reply[0] == "limited":
            limit = self.limits[reply[1] - 1]
            LIMITED.labels(limit.scope).inc()
            if limit.scope == rate_limits.USER:
                rate_limits.note_refusal(limit.subject)
            raise RateLimited(retry_after=ceil(reply[2] / 1000))
        self.limits = ()
        return True
