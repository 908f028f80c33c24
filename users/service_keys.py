"""Service keys, with which a host system's server calls."""

from secrets import token_urlsafe

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from thumbs.access import tickets
from users.models import ServiceKey
from users.tokens import digest

PATTERN = r"tsk_[A-Za-z0-9_-]{43}"


def create(name: str, secret: str | None = None) -> tuple[str, ServiceKey]:
    """Give a new key's secret, which cannot be had again, and its row."""
    secret = secret or f"tsk_{token_urlsafe(32)}"
    key = ServiceKey(name=name.strip(), digest=digest(secret), prefix=secret[:10])
    key.clean_fields(exclude=["revoked_at"])
    key.save()
    return secret, key


def secret_for(nonce: str) -> str:
    """Give the secret that a random text, such as a form's CSRF token, always leads to."""
    mac = salted_hmac(__name__, nonce, algorithm="sha256")
    return f"tsk_{urlsafe_base64_encode(mac.digest())}"


def revoke(key: ServiceKey) -> None:
    """Stop a key at once on every process, or raise Unavailable and leave it standing."""
    with transaction.atomic():
        ServiceKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())
        tickets.revoke([key.digest])
