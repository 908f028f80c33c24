"""The optional dependencies, by the names of the extras of `django-thumbsite`."""

from importlib.util import find_spec

from django.core.checks import Error

_MODULES = {
    "redis": ("redis", "hiredis", "django_redis"),
    "webhooks": ("httpx", "standardwebhooks"),
    "alerts": ("apprise",),
    "metrics": ("prometheus_client",),
    "openapi": ("drf_spectacular",),
}


def installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, setting: str) -> list[Error]:
    """Give the system check's error if a setting needs an extra that is not installed."""
    if installed(extra):
        return []
    message = f"{setting} needs packages that are not installed: {', '.join(_MODULES[extra])}."
    return [Error(message, hint=f"Install django-thumbsite[{extra}].", id="thumbs.E006")]
