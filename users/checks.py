"""Settings that are refused at start."""

from typing import Any

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from thumbs.access.limits import parse_rate

MIN_SECRET_LENGTH = 32  # RFC 7518 wants an HS256 key of at least 256 bits.
MIN_SECRET_VARIETY = 5
MAX_TOKEN_DAYS = 36_500
_MAKE_A_SECRET = "Make one with: openssl rand -hex 32"


@checks.register()
def check_logins(**_: Any) -> list[checks.Error]:
    errors = []
    try:
        parse_rate(settings.LOGIN_RATE)
    except ImproperlyConfigured as error:
        errors.append(checks.Error(f"LOGIN_RATE: {error}", id="users.E001"))
    if not 1 <= settings.TOKEN_DAYS <= MAX_TOKEN_DAYS:
        errors.append(checks.Error(f"TOKEN_DAYS must be 1 to {MAX_TOKEN_DAYS}.", id="users.E002"))
    return errors


@checks.register(checks.Tags.security)
def check_jwt_secret(**_: Any) -> list[checks.Error]:
    secret = settings.JWT_SECRET
    if not secret:
        return []
    if len(secret) < MIN_SECRET_LENGTH or len(set(secret)) < MIN_SECRET_VARIETY:
        message = f"JWT_SECRET must be at least {MIN_SECRET_LENGTH} random characters."
        return [checks.Error(message, _MAKE_A_SECRET, id="users.E003")]
    if secret == settings.SECRET_KEY:
        message = "JWT_SECRET is shared with the host system, so it must not be SECRET_KEY."
        return [checks.Error(message, _MAKE_A_SECRET, id="users.E004")]
    return []
