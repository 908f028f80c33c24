"""Service keys, with which a host system's server calls."""

from math import inf
from secrets import token_urlsafe

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed

from thumbs.access import tickets
from users.models import ServiceKey
from users.tokens import digest

PATTERN = r"tsk_[A-Za-z0-9_-]{43}"


class ServiceTicket(tickets.Ticket):
    from_host = True
    is_service = True

    def verify(self) -> float:
        if not ServiceKey.objects.filter(digest=self.name, revoked_at=None).exists():
            raise AuthenticationFailed(_("The service key is unknown or revoked."))
        return inf


def create(name: str) -> tuple[str, ServiceKey]:
    """Give a new key's secret, which cannot be had again, and its row."""
    secret = f"tsk_{token_urlsafe(32)}"
    key = ServiceKey(name=name.strip(), digest=digest(secret), prefix=secret[:10])
    key.clean_fields(exclude=["revoked_at"])
    key.save()
    return secret, key


def revoke(key: ServiceKey) -> None:
    """Stop a key at once on every process, or raise Unavailable and leave it standing."""
    with transaction.atomic():
        ServiceKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())
        tickets.revoke([key.digest])
