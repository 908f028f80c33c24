"""Counting and timing requests. No label is text that a client sent."""

from collections.abc import Iterable
from functools import cache
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.urls import Resolver404, resolve
from rest_framework.status import HTTP_500_INTERNAL_SERVER_ERROR

from thumbs.ops.metrics import Count, Counter, Histogram, Timings
from thumbsite.handlers import API

UNMATCHED = "unmatched"
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_PROBES = frozenset({"/healthz", "/readyz"})  # They would pad the success rate.

_REQUESTS = Counter("thumbs_http_requests", "Requests answered.", ["route", "method", "status"])
_SECONDS = Histogram(
    "thumbs_http_request_seconds",
    "Time in the application, per request.",
    ["route", "method"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5),
)
# This one is there from the start. Prometheus cannot see the rise that brings a series into being.
_FAILURES = Counter("thumbs_http_failures", "Requests answered with a 5xx status.").labels()


def count(environ: WSGIEnvironment, status: int, seconds: float) -> None:
    if route := environ.get("thumbsite.route") or _route(environ["PATH_INFO"]):
        method = environ["REQUEST_METHOD"]
        requests, timings = _tallies(route, method if method in _METHODS else "other", status)
        requests.inc()
        timings.observe(seconds)
        if status >= HTTP_500_INTERNAL_SERVER_ERROR:
            _FAILURES.inc()


def counted(application: WSGIApplication) -> WSGIApplication:
    def counting(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        status: int = HTTP_500_INTERNAL_SERVER_ERROR

        def start(line: str, headers: Any, *exc_info: Any) -> Any:
            nonlocal status
            status = int(line[:3])
            return start_response(line, headers, *exc_info)

        started = perf_counter()
        try:
            return application(environ, start)
        finally:
            count(environ, status, perf_counter() - started)

    return counting


@cache
def _tallies(route: str, method: str, status: int) -> tuple[Count, Timings]:
    if route != UNMATCHED and not route.startswith("/"):
        route = API + route  # The handler names an API route without its prefix.
    return _REQUESTS.labels(route, method, str(status)), _SECONDS.labels(route, method)


def _route(path: str) -> str | None:
    """Name a request that did not take the API's short way, or give None to leave it out."""
    if path.removesuffix("/") in _PROBES:
        return None
    for section in ("/admin/", "/static/"):
        if path.startswith(section):
            return section
    try:
        route = f"/{resolve(path).route}"
    except Resolver404:
        return UNMATCHED
    return UNMATCHED if route == API else route  # The API's last pattern catches everything.
