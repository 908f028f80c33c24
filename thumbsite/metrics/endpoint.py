"""/metrics. It is served ahead of Django, so a scraper's Host need not be in ALLOWED_HOSTS."""

import os
from collections.abc import Iterable, Iterator
from hmac import compare_digest
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.registry import Collector

from thumbs.access import limits
from thumbs.ops import metrics, prometheus
from thumbsite.metrics import stores, traffic
from thumbsite.metrics.sharing import FOLDER_VARIABLE, Share

_PATHS = frozenset({"/metrics", "/metrics/"})
_TEXT = "text/plain; charset=utf-8"

for _scope in (limits.USER, limits.ADDRESS, "login"):
    metrics.LIMITED.labels(_scope)  # At 0, so that Prometheus sees the first refusals as a rise.


class Server(Collector):
    """The stores and all of this server's processes, or this process if it shares no folder."""

    def __init__(self) -> None:
        folder = os.environ.get(FOLDER_VARIABLE)
        self._rows = Share(Path(folder)).read_all if folder else metrics.snapshot

    def collect(self) -> Iterator[Metric]:
        yield from stores.collect()
        yield from prometheus.export(self._rows())


def with_metrics(application: WSGIApplication, *, token: str) -> WSGIApplication:
    """Count the application's requests, and show the metrics to whoever bears the token."""
    counted, server, secret = traffic.counted(application), Server(), os.fsencode(token.strip())

    def scrape(environ: WSGIEnvironment) -> tuple[str, dict[str, str], bytes]:
        scheme, _, offered = environ.get("HTTP_AUTHORIZATION", "").encode("latin-1").partition(b" ")
        if not (offered and scheme.lower() == b"bearer" and compare_digest(offered, secret)):
            hint = b"Send Authorization: Bearer <METRICS_TOKEN>.\n"
            return "401 Unauthorized", {"WWW-Authenticate": "Bearer"}, hint
        if environ["REQUEST_METHOD"] not in {"GET", "HEAD"}:
            return "405 Method Not Allowed", {"Allow": "GET, HEAD"}, b"Use GET.\n"
        return "200 OK", {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}, generate_latest(server)

    def route(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] not in _PATHS:
            return counted(environ, start_response)
        status, own, body = scrape(environ)
        headers = {"Content-Type": _TEXT, "Cache-Control": "no-store", **own}
        start_response(status, [*headers.items(), ("Content-Length", str(len(body)))])
        return [body]

    return route
