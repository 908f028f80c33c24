"""The short-lived tokens that a host system signs for its users' browsers."""

from time import time

import jwt
from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed

from users import external

PATTERN = r"[A-Za-z0-9_-]{1,1000}\.[A-Za-z0-9_-]{1,4000}\.[A-Za-z0-9_-]{0,1000}"
MAX_LIFE = 3600
_CLOCK_SKEW = 30  # How far the host's clock may run ahead of ours.


def read(token: str) -> tuple[str, int]:
    """Give the host's id of a JWT's user, and when it expires, or raise AuthenticationFailed."""
    if not settings.JWT_SECRET:
        raise AuthenticationFailed(_("JWTs are switched off, because JWT_SECRET is not set."))
    try:
        claims = jwt.decode(
            token,
            settings.JWT_SECRET,
            algorithms=["HS256"],
            audience=settings.JWT_AUDIENCE,
            leeway=_CLOCK_SKEW,
            options={"require": ["aud", "exp", "sub"], "verify_iat": False},
        )
    except jwt.InvalidTokenError as error:
        raise AuthenticationFailed(_("The JWT is refused: %s") % error) from None
    expires = int(claims["exp"])
    if expires <= time():  # The leeway is for `nbf` alone.
        raise AuthenticationFailed(_("The JWT is refused: %s") % "Signature has expired")
    if expires > time() + MAX_LIFE + _CLOCK_SKEW:
        raise AuthenticationFailed(_("A JWT must expire within an hour."))
    if not external.is_id(claims["sub"]):
        raise AuthenticationFailed(_("The JWT's sub is not a valid user id."))
    return str(claims["sub"]), expires
