"""The tokens of local accounts: `<user id>.<random>`, of which only a digest is kept."""

from collections.abc import Iterable
from datetime import timedelta
from hashlib import sha256
from secrets import token_urlsafe

from django.conf import settings
from django.utils import timezone

from users.models import Token, User

PATTERN = r"[1-9][0-9]{0,17}\.[A-Za-z0-9_-]{43}"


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
