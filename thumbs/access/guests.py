"""Guests' tokens: `tsg_<random>`, which stand for a visitor with no account."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256
from secrets import token_urlsafe

from django.utils import timezone

from thumbs.access.credentials import Claim, Ticket
from thumbs.access.tickets import Standing
from thumbs.conf import conf
from thumbs.db import guests
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import DeadGuestToken
from thumbs.models import Guest, SyncCursor, Unlike
from thumbs.values.guests import guest_id
from thumbs.values.times import EPOCH, to_ms

PREFIX = "tsg_"
PATTERN = PREFIX + r"[A-Za-z0-9_-]{43}"
IDLE = timedelta(days=7)  # After which a guest with no likes is forgotten.
PRUNED_AT_ONCE = 100
CLAIMS_KEPT = 20_000
_TICKET = "guest:"


def issue() -> str:
    """Make a guest. Give the token, which cannot be had again."""
    prune()
    token = PREFIX + token_urlsafe(32)
    Guest.objects.create(digest=digest(token))
    return token


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def ticket_name(token_digest: str) -> str:
    return _TICKET + token_digest


@lru_cache(maxsize=CLAIMS_KEPT)
def claim(token: str) -> Claim:
    return Claim(Ticket(ticket_name(digest(token)), _verify))


def _verify(names: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    digests, now = [name.removeprefix(_TICKET) for name in names], timezone.now()
    found, yesterday = guests.by_digest(digests), to_ms(now - timedelta(days=1))
    if stale := sorted(each for each, row in found.items() if (row.used_ms or 0) < yesterday):
        with suppress(*DATABASE_OUTAGES):  # One that is read-only prunes nothing either.
            Guest.objects.filter(digest__in=stale).update(used_at=now)
            found = guests.by_digest(digests)  # Less any that was pruned just now.
    return {
        ticket_name(each): Standing(str(found[each].person)) if each in found else DeadGuestToken()
        for each in digests
    }


def prune() -> None:
    """Forget some idle guests who have no likes. Each new guest does this, so none pile up."""
    until = timezone.now()
    if not conf().direct:  # A like that waits in Redis has no row to show for it.
        stored_until = SyncCursor.objects.values_list("stored_until", flat=True)
        until = min([until, *(each or EPOCH for each in stored_until)])
    idle = Guest.objects.filter(used_at__lt=until - IDLE)
    if numbers := list(idle.order_by("used_at").values_list("pk", flat=True)[:PRUNED_AT_ONCE]):
        likers = guests.with_likes(numbers)
        idle.filter(pk__in=likers).update(used_at=None)
        others = set(numbers) - likers
        idle.filter(pk__in=others).delete()
        Unlike.objects.filter(user_id__in=[guest_id(each) for each in others]).delete()
