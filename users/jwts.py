"""The short-lived tokens that a host system signs for its users' browsers."""

from time import time

import jwt
from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed

from thumbs.access.tickets import Credential
from users import external

PATTERN = r"[A-Za-z0-9_-]{1,1000}\.[A-Za-z0-9_-]{1,4000}\.[A-Za-z0-9_-]{0,1000}"
MAX_LIFE = 3600
_CLOCK_SKEW = 30  # How far the host's clock may run ahead of ours.


class HostJwt(Credential):
    from_host = True


def subject(token: str) -> str:
    """Give the host's id of the user whom a JWT speaks for, or raise AuthenticationFailed."""
    if not settings.JWT_SECRET:
        raise AuthenticationFailed(_("JWTs are switched off, because JWT_SECRET is not set."))
    try:
        claims = jwt.decode(
            token,
            settings.JWT_SECRET,
            algorithms=["HS256"],
            audience=settings.JWT_AUDIENCE,
            options={"require": ["aud", "exp", "sub"], "verify_iat": False},
        )
    except jwt.InvalidTokenError as error:
        raise AuthenticationFailed(_("The JWT is refused: %s") % error) from None
    if int(claims["exp"]) > time() + MAX_LIFE + _CLOCK_SKEW:
        raise AuthenticationFailed(_("A JWT must expire within an hour."))
    if not external.is_id(claims["sub"]):
        raise AuthenticationFailed(_("The JWT's sub is not a valid user id."))
    return str(claims["sub"])
