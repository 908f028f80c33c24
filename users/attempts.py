"""LOGIN_RATE: one limit per address on all that checks or hashes a password."""

from django.conf import settings
from django.http import HttpRequest

from thumbs.access import limits
from thumbs.access.gate import Gate


def count_attempt(request: HttpRequest) -> None:
    """Count the request, or raise RateLimited.

    With Redis down there is no limit, so that an operator can still enter the admin.
    """
    limit = limits.limit("login", limits.client_address(request.META), settings.LOGIN_RATE)
    Gate(limits=limit).pass_if_able()
