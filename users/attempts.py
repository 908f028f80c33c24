"""LOGIN_RATE: one limit per address on all that checks or hashes a password."""

from django.conf import settings
from django.http import HttpRequest

from thumbs.access import admission, limits


def count_attempt(request: HttpRequest) -> None:
    """Count the request, or raise RateLimited."""
    admission.admit(limits.limit("login", limits.client_address(request.META), settings.LOGIN_RATE))
