"""Serving under FORCE_SCRIPT_NAME, whether or not the proxy takes that prefix off the path."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.urls import is_valid_path, set_script_prefix

from thumbsite.handlers import API


def take_off(environ: WSGIEnvironment, prefix: str) -> None:
    """Move the prefix from the path to SCRIPT_NAME, unless a server or an earlier call has."""
    if environ.get("SCRIPT_NAME"):
        return
    environ["SCRIPT_NAME"], path = prefix, environ["PATH_INFO"]
    rest = path.removeprefix(prefix)
    if rest == path or not rest.startswith("/") or rest.startswith("/metrics"):
        return  # A proxy keeps the metrics private by their path, so they get no second one.
    # One of our own paths may begin as the prefix does, as /api/v1/ does under /api.
    if rest == "/" or rest.startswith(API) or not is_valid_path(path):
        environ["PATH_INFO"] = rest


def under(prefix: str, application: WSGIApplication) -> WSGIApplication:
    def prefixed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        take_off(environ, prefix)
        set_script_prefix(prefix)  # API calls skip the handler that would.
        return application(environ, start_response)

    return prefixed
