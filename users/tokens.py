"""The tokens of local accounts.

A token is `<user id>.<random>`. Its digest covers the id, so the id can be believed as soon as the
digest is known to stand, and finding the user needs no lookup.
"""

from collections.abc import Iterable
from datetime import UTC, timedelta
from hashlib import sha256
from secrets import token_urlsafe

from django.conf import settings
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed

from thumbs.access.tickets import Ticket
from users.models import Token, User

PATTERN = r"(?P<user>[1-9][0-9]{0,17})\.[A-Za-z0-9_-]{43}"

# Raw, because compiling the query would cost more than running it.
_EXPIRY = f"""
    SELECT t.expires_at
    FROM {Token._meta.db_table} t JOIN {User._meta.db_table} u ON u.id = t.user_id
    WHERE t.digest = %s AND u.is_active
"""


class TokenTicket(Ticket):
    def verify(self) -> float:
        with connection.cursor() as cursor:
            cursor.execute(_EXPIRY, [self.name])
            row = cursor.fetchone()
        seconds = (row[0].replace(tzinfo=UTC) - timezone.now()).total_seconds() if row else 0.0
        if seconds <= 0:
            raise AuthenticationFailed(_("The token is unknown, expired or revoked."))
        return seconds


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
