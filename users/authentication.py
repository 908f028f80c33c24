"""`Authorization: Bearer`, with an account's token, a service key or a host's JWT."""

import re
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.utils.functional import LazyObject, empty
from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.request import Request

from thumbs.access.tickets import Credential
from users import external, jwts, service_keys, tokens
from users.errors import ServiceKeyRequired, UserDeactivated
from users.models import User

_parse = re.compile(
    rf"(?i:Bearer) +(?:(?P<token>{tokens.PATTERN})"
    rf"|(?P<key>{service_keys.PATTERN})|(?P<jwt>{jwts.PATTERN}))"
).fullmatch


class LazyUser(LazyObject):
    """A user whose row is read only when more than the key is asked for."""

    is_authenticated = True
    is_anonymous = False
    pk: int

    def __init__(self, pk: int) -> None:
        self.__dict__.update(_wrapped=empty, pk=pk, id=pk)

    def __bool__(self) -> bool:
        return True

    def _setup(self) -> None:
        try:
            self._wrapped = User.objects.get(pk=self.pk, is_active=True)
        except User.DoesNotExist:
            raise AuthenticationFailed(_("The user is deleted or deactivated.")) from None


class BearerAuthentication(BaseAuthentication):
    """Tells who the caller claims to be. For an account's token that takes no I/O.

    The claim holds only once the ticket in `request.auth` is checked, which ApiView sees to. Do not
    use this class with any other view.
    """

    def authenticate(self, request: Request) -> tuple[Any, Credential] | None:
        meta = request._request.META
        header, acts_for = meta.get("HTTP_AUTHORIZATION"), meta.get("HTTP_THUMBS_USER")
        if header is None:
            if acts_for is not None:
                raise NotAuthenticated(ServiceKeyRequired.message)
            return None
        match = _parse(header)
        if match is None:
            raise AuthenticationFailed(
                _("Authorization must be Bearer and then a token, a service key or a JWT.")
            )
        if secret := match["token"]:
            ticket = tokens.TokenTicket(tokens.digest(secret))
            if acts_for is not None:
                ticket.check()
                raise ServiceKeyRequired
            return LazyUser(int(match["user"])), ticket
        if secret := match["key"]:
            return _service(service_keys.ServiceTicket(tokens.digest(secret)), acts_for)
        external_id = jwts.subject(match["jwt"])
        if acts_for is not None:
            raise ServiceKeyRequired
        return _external_user(external_id), jwts.HostJwt()

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def _service(ticket: service_keys.ServiceTicket, acts_for: str | None) -> tuple[Any, Credential]:
    if acts_for is None:
        return AnonymousUser(), ticket
    if external.is_id(acts_for) and (pk := external.recall([acts_for]).get(acts_for)):
        return LazyUser(int(pk)), ticket
    ticket.check()  # Before a user is created.
    return _external_user(acts_for), ticket


def _external_user(external_id: str) -> LazyUser:
    if pk := external.resolve([external_id]).get(external_id):
        return LazyUser(int(pk))
    raise UserDeactivated
