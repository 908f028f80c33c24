"""What an authentication class may put in `request.auth`, to tell the API who is calling."""

from collections.abc import Callable, Collection, Mapping
from math import inf
from typing import NamedTuple

from thumbs.access.tickets import Standing
from thumbs.redis import keys
from thumbs.values.people import NOBODY, Person

# Asks the database about many tickets of one kind, by name. The flag says whether the request
# writes, and so needs a user who exists.
Verifier = Callable[[Collection[str], bool], Mapping[str, Standing | Exception]]


class Ticket(NamedTuple):
    name: str
    verify: Verifier


class Claim:
    """Who a request says it is. It holds if all its tickets stand, and the last names the user.

    One claim may serve many requests, on any thread. With `remembered=False`, only the database
    is ever asked about it.
    """

    __slots__ = (
        "expires",
        "external_id",
        "from_host",
        "hint",
        "is_service",
        "keys",
        "names_user",
        "tickets",
    )

    def __init__(
        self,
        *tickets: Ticket,
        names_user: bool = True,
        from_host: bool = False,
        is_service: bool = False,
        remembered: bool = True,
        expires: float = inf,
        external_id: str | None = None,
    ) -> None:
        self.tickets = tickets
        self.keys = tuple(keys.tickets([each.name for each in tickets]) if remembered else ())
        self.names_user = names_user
        self.from_host = from_host  # The host system vouches for the user: see external types.
        self.is_service = is_service  # The host's own server, to which no address limit applies.
        self.expires = expires
        self.external_id = external_id  # The host's id for the user, if they are one of its.
        # Whom it stood for last. A script can then check the tickets in the request's own call.
        self.hint: Person | None = None if names_user else NOBODY
