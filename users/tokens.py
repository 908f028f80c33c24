"""The tokens of local accounts: `<user id>.<random>`, of which only a digest is kept."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from hashlib import sha256
from secrets import token_urlsafe
from time import time

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from thumbs.access.credentials import Ticket
from thumbs.access.tickets import Standing
from users import queries
from users.errors import BadCredential
from users.models import Token, User

PATTERN = r"[1-9][0-9]{0,17}\.[A-Za-z0-9_-]{43}"


def ticket(secret: str) -> Ticket:
    return Ticket(digest(secret), verify)


def verify(digests: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    now, rows = time(), queries.tokens(digests)

    def verdict(row: queries.TokenRow | None) -> Standing | Exception:
        if row and (seconds := row.expires_ms / 1000 - now) > 0:
            return Standing(str(row.person), seconds)
        return BadCredential(_("The token is unknown, expired or revoked."))

    return {each: verdict(rows.get(each)) for each in digests}


def digest(secret: str) -> str:
    """Give the name under which a token or a service key is kept. Both are too long to guess."""
    return sha256(secret.encode()).hexdigest()


def issue(user: User) -> tuple[str, Token]:
    """Sign the user in. Give the secret, which cannot be had again, and its row."""
    secret, token = _mint(user)
    token.save(force_insert=True)
    return secret, token


def issue_many(users: Iterable[User]) -> list[str]:
    """Give a secret for each user, in order."""
    minted = [_mint(user) for user in users]
    Token.objects.bulk_create([token for _secret, token in minted], batch_size=5000)
    return [secret for secret, _token in minted]


def _mint(user: User) -> tuple[str, Token]:
    secret = f"{user.pk}.{token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=settings.TOKEN_DAYS)
    return secret, Token(digest=digest(secret), user_id=user.pk, expires_at=expires_at)
