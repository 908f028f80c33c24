"""`Authorization: Bearer`, with an account's token, a service key or a host's JWT; or a session."""

import re
from functools import lru_cache
from time import time
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.utils.translation import gettext as _
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from thumbs.access.callers import prove
from thumbs.access.claimed import ClaimedUser
from thumbs.access.credentials import Claim, Ticket
from users import bearers, external, jwts, service_keys, sessions, tokens
from users.errors import InvalidUserId, ServiceKeyRequired

CLAIMS_KEPT = 50_000  # About 50 MB.

_parse = re.compile(
    rf"(?i:Bearer) {{1,8}}(?:(?P<token>{tokens.PATTERN})"
    rf"|(?P<key>{service_keys.PATTERN})|(?P<jwt>{jwts.PATTERN}))"
).fullmatch


class BearerAuthentication(authentication.BaseAuthentication):
    """Authenticates completely, unless the view has `proves_claims` and so finishes that itself."""

    def authenticate(self, request: Request) -> tuple[Any, Claim] | None:
        view = request.parser_context.get("view")
        deferred = getattr(view, "proves_claims", False)
        http_request = view.http_request if deferred else request  # type: ignore[union-attr]
        meta = http_request.META
        header, acts_for = meta.get("HTTP_AUTHORIZATION"), meta.get("HTTP_THUMBS_USER")
        if header is None:
            if acts_for is not None:
                raise NotAuthenticated(ServiceKeyRequired.message)
            return None
        if acts_for and not external.is_id(acts_for):
            acts_for = ""  # As invalid, and small enough to keep.
        claim = _claim(header, acts_for)
        if claim.expires <= time():
            claim = _claim.__wrapped__(header, acts_for)  # Which says that the JWT has expired.
        if not claim.names_user:
            if not deferred:
                prove(claim, writes=False)
            return AnonymousUser(), claim
        user = ClaimedUser(claim, writes=http_request.method not in SAFE_METHODS)
        if not deferred:
            user.as_person()
        return user, claim

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SessionAuthentication(authentication.SessionAuthentication):
    """Makes the cookie a claim where no middleware has run, and the view will prove it."""

    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        view = request.parser_context.get("view")
        own = view.http_request if getattr(view, "proves_claims", False) else None  # type: ignore[union-attr]
        if own is None or hasattr(own, "session"):
            return super().authenticate(request)
        if not (key := own.COOKIES.get(settings.SESSION_COOKIE_NAME)):
            return None
        self.enforce_csrf(request)
        claim = Claim(sessions.ticket(key), remembered=False)
        return ClaimedUser(claim, writes=request.method not in SAFE_METHODS), claim


@lru_cache(maxsize=CLAIMS_KEPT)
def _claim(header: str, acts_for: str | None) -> Claim:
    """Read the headers once. Whether the claim still stands is asked at every request."""
    match = _parse(header)
    if match is None:
        raise AuthenticationFailed(
            _("Authorization must be Bearer and then a token, a service key or a JWT.")
        )
    if secret := match["key"]:
        key = bearers.key_ticket(secret)
        if acts_for is None:
            return Claim(key, names_user=False, from_host=True, is_service=True)
        if not acts_for:
            return Claim(key, _refusing(InvalidUserId), remembered=False)
        return Claim(
            key, external.ticket(acts_for), from_host=True, is_service=True, external_id=acts_for
        )
    if secret := match["token"]:
        if acts_for is not None:
            return Claim(
                bearers.token_ticket(secret), _refusing(ServiceKeyRequired), remembered=False
            )
        return Claim(bearers.token_ticket(secret))
    subject, expires = jwts.read(match["jwt"])
    if acts_for is not None:
        raise ServiceKeyRequired
    return Claim(external.ticket(subject), from_host=True, expires=expires, external_id=subject)


def _refusing(error: type[Exception]) -> Ticket:
    """Make a ticket that never stands. A bad credential before it is still 401."""
    return Ticket("", lambda names, _writes: dict.fromkeys(names, error()))


@receiver(setting_changed)
def forget_claims(**_: object) -> None:
    _claim.cache_clear()
