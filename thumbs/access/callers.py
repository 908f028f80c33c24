"""Finding out who is behind each of many requests: from Redis if it can tell, else the database."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Final, Literal

from django.db import transaction

from thumbs.access import tickets
from thumbs.access.admission import admit
from thumbs.access.credentials import Claim, Verifier
from thumbs.access.limits import on_writes
from thumbs.redis.state import Limit
from thumbs.values.people import NOBODY, Person

UNKNOWN: Final = "unknown"  # Nothing says yet whom the claim stands for.
HINTED: Final = "hinted"  # It stood for `person` last time.
DOUBTED: Final = "doubted"  # Only the database can tell.
REMEMBERED: Final = "remembered"  # Redis says that it stands.
VERIFIED: Final = "verified"  # The database says so, or there is no claim to check.


class Caller:
    """Who is behind one request, as far as that is known yet."""

    __slots__ = ("address", "claim", "limited", "person", "proof", "refusal", "writes")

    proof: Literal["unknown", "hinted", "doubted", "remembered", "verified"]

    def __init__(
        self,
        who: Person | Claim,
        *,
        writes: bool = False,
        limited: bool = False,
        address: str | None = None,
    ) -> None:
        self.writes, self.address = writes, address
        self.limited = limited  # Whether the request has yet to count against the limits.
        self.refusal: Exception | None = None
        if isinstance(who, Person):
            self.claim, self.person, self.proof = None, who, VERIFIED
            return
        self.claim, hint = who, who.hint
        if hint and (hint.id or not writes):
            self.person, self.proof = hint, HINTED
        else:
            self.person, self.proof = NOBODY, UNKNOWN
        if not who.keys:
            self.proof = DOUBTED

    def name(self) -> Hashable:
        """Give what is the same for each request with these credentials, proven or not."""
        return self.claim.tickets if self.claim else self.person.id

    def tickets(self) -> Sequence[str]:
        """Give the keys that a script must find standing for `person`."""
        return self.claim.keys if self.claim and self.proof is HINTED else ()

    def limits(self) -> Sequence[Limit]:
        return on_writes(self.person.id, self.address) if self.limited else ()

    def settle(self) -> None:
        """Prove the claim and count the limits now, ahead of work that a query must do."""
        if self.claim and self.proof is not VERIFIED:
            self.person, self.proof = prove(self.claim, writes=self.writes), VERIFIED
        admit(self.limits())
        self.limited = False


def recall(callers: Sequence[Caller]) -> None:
    """Ask Redis about the claims. Those that it cannot vouch for are left doubted."""
    claims = [(caller, caller.claim) for caller in callers if caller.claim]
    names = {ticket.name for _, claim in claims for ticket in claim.tickets}
    values = dict(zip(names, tickets.recall(names), strict=True))
    for caller, claim in claims:
        found = [values[ticket.name] or "" for ticket in claim.tickets]
        person = Person.parse(found[-1]) if claim.names_user else NOBODY
        if all(found) and person and (person.id or not caller.writes):
            caller.person = claim.hint = person
            caller.proof = REMEMBERED
        else:
            caller.proof = DOUBTED


def verify(callers: Sequence[Caller], *, remember: bool = True) -> None:
    """Ask the database about the claims, in a query per kind. A bad one gets its `refusal`.

    A claim's second ticket is looked at only if its first stands, since that may create a user.
    """
    claims = [(caller, caller.claim) for caller in callers if caller.claim]
    standings, place = {}, 0
    while claims:
        groups: dict[tuple[Verifier, bool], set[str]] = defaultdict(set)
        for caller, claim in claims:
            groups[claim.tickets[place].verify, caller.writes].add(claim.tickets[place].name)
        verdicts = {group: group[0](names, group[1]) for group, names in groups.items()}
        further = []
        for caller, claim in claims:
            name, verifier = claim.tickets[place]
            verdict = verdicts[verifier, caller.writes][name]
            if isinstance(verdict, Exception):
                caller.refusal = verdict
                continue
            if remember and claim.keys:
                standings[name] = verdict
            if place + 1 < len(claim.tickets):
                further.append((caller, claim))
            else:
                caller.person = claim.hint = Person.parse(verdict.value) or NOBODY
                caller.proof = VERIFIED
        claims, place = further, place + 1
    if standings:
        transaction.on_commit(partial(tickets.remember, standings))


def prove(claim: Claim, *, writes: bool) -> Person:
    """Give whom the claim stands for, or raise its refusal.

    Redis's word is not taken for a user, since the key that it names may be another's by now.
    """
    caller = Caller(claim, writes=writes)
    if not claim.names_user:
        recall([caller])
    if caller.proof is not REMEMBERED:
        verify([caller], remember=not claim.names_user)
    if caller.refusal:
        raise caller.refusal
    return caller.person
