"""What the front sends, and the answers that it makes itself."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from wsgiref.types import WSGIEnvironment

from corsheaders.middleware import CorsMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.http import HttpResponse
from django.utils import translation
from rest_framework import status

from thumbsite.front.requests import request_of
from thumbsite.handlers import API, API_HEADERS, answer_to

Headers = Sequence[tuple[bytes, bytes]]


class Answer(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def encoded(headers: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower().encode("latin-1"), value.encode("latin-1")) for name, value in headers]


_NO_STORE = ("Cache-Control", "no-store")
_JSON = encoded([("Content-Type", "application/json"), _NO_STORE, *API_HEADERS])


def json_answer(environ: WSGIEnvironment, body: bytes) -> Answer:
    return Answer(200, _json_headers(environ.get("HTTP_ORIGIN")), body)


def preflight(environ: WSGIEnvironment) -> Answer:
    return Answer(200, _cors(environ.get("HTTP_ORIGIN"), is_preflight=True), b"")


def refusal(environ: WSGIEnvironment, error: Exception) -> Answer:
    """Give the problem document for an error, in the caller's language."""
    request = request_of(environ, b"")
    with translation.override(translation.get_language_from_request(request), deactivate=True):
        response = answer_to(error, request)
    if response.status_code == status.HTTP_401_UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    headers = encoded([*response.items(), _NO_STORE, *API_HEADERS])
    cors = _cors(environ.get("HTTP_ORIGIN"), is_preflight=False)
    return Answer(response.status_code, [*headers, *cors], response.content)


@lru_cache(maxsize=100)
def _json_headers(origin: str | None) -> Headers:
    return [*_JSON, *_cors(origin, is_preflight=False)]


@lru_cache(maxsize=100)
def _cors(origin: str | None, *, is_preflight: bool) -> Headers:
    """Ask the middleware once per origin. It answers alike for every path of the API."""
    if origin is None:
        return ()
    environ = {"PATH_INFO": API, "HTTP_ORIGIN": origin, "wsgi.input": BytesIO()}
    environ["REQUEST_METHOD"] = "OPTIONS" if is_preflight else "GET"
    environ["HTTP_ACCESS_CONTROL_REQUEST_METHOD"] = "PUT"
    response: Any = CorsMiddleware(lambda _: HttpResponse())(WSGIRequest(environ))
    return encoded(header for header in response.items() if not header[0].startswith("Content-"))


@receiver(setting_changed)
def _ask_again(**_: object) -> None:
    _json_headers.cache_clear()
    _cors.cache_clear()
