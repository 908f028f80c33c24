"""Checking many tokens or service keys at once."""

from collections.abc import Collection
from time import time
from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import AuthenticationFailed

from thumbs.access.credentials import Ticket
from thumbs.access.tickets import SERVICE, Standing
from users import queries
from users.tokens import digest


class BadCredential(AuthenticationFailed):
    """DRF would translate the message at once, on a thread that many requests share."""

    def __init__(self, message: Any) -> None:
        self.detail = message


def token_ticket(secret: str) -> Ticket:
    return Ticket(digest(secret), verify_tokens)


def key_ticket(secret: str) -> Ticket:
    return Ticket(digest(secret), verify_keys)


def verify_tokens(digests: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    now, rows = time(), queries.tokens(digests)

    def verdict(row: queries.TokenRow | None) -> Standing | Exception:
        if row and (seconds := row.expires_ms / 1000 - now) > 0:
            return Standing(str(row.person), seconds)
        return BadCredential(_("The token is unknown, expired or revoked."))

    return {each: verdict(rows.get(each)) for each in digests}


def verify_keys(digests: Collection[str], writes: bool) -> dict[str, Standing | Exception]:
    working = queries.working_service_keys(digests)
    return {
        each: Standing(SERVICE)
        if each in working
        else BadCredential(_("The service key is unknown or revoked."))
        for each in digests
    }
