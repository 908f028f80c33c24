"""Knowing a guest's request. Only thumbs' own views do, and to them too a guest is not a user."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import IsAuthenticated, IsAuthenticatedOrReadOnly
from rest_framework.request import Request

from thumbs.access import guests
from thumbs.access.callers import prove
from thumbs.access.credentials import Claim
from thumbs.errors import GuestsNotAllowed

Permission = TypeVar("Permission")

token_in = re.compile(rf"(?i:Bearer) {{1,8}}({guests.PATTERN})").fullmatch


class GuestAuthentication(BaseAuthentication):
    """For a request whose Authorization header has a guest's token."""

    def __init__(self, token: str) -> None:
        self._claim = guests.claim(token)

    def authenticate(self, request: Request) -> tuple[Any, Claim]:
        view = request.parser_context["view"]
        if not view.proves_claims:
            prove(self._claim, writes=False)
        if "HTTP_THUMBS_USER" in view.http_request.META:
            raise GuestsNotAllowed
        return AnonymousUser(), self._claim


def without_sign_in(permissions: Iterable[Permission]) -> list[Permission]:
    """Drop the permissions that only ask for an account. A project's others bind guests too."""
    sign_in = (IsAuthenticated, IsAuthenticatedOrReadOnly)
    return [each for each in permissions if type(each) not in sign_in]
