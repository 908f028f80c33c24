"""The ASGI application. Likes and states run their views on the loop, and share their trips."""

from collections.abc import Callable
from http import HTTPStatus
from time import perf_counter
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.conf import settings

from thumbs.api.codec import dumps
from thumbs.api.paths import decoded
from thumbs.api.streams.hub import Stream
from thumbs.api.streams.views import HAND_OVER
from thumbs.api.views import OperationView
from thumbs.cache.merging import Merger
from thumbs.cache.operations import Operation
from thumbs.registry import get_type
from thumbsite import api_urls, logs, subpath
from thumbsite.front import answers
from thumbsite.front.answers import Answer
from thumbsite.front.pools import Pools
from thumbsite.front.requests import Bodies, Receive, Scope, environ_of, request_of, with_body
from thumbsite.front.streams import Send, relay, send_first
from thumbsite.handlers import API, check_host
from thumbsite.metrics import traffic

Show = Callable[[Operation], object]

_METHODS = frozenset({"GET", "PUT", "POST", "DELETE"})
_ROUTES: list[tuple[Any, Any, str]] = [
    (url.pattern.regex.match, view, str(url.pattern))
    for url in api_urls.urlpatterns
    if issubclass(view := getattr(url.callback, "view_class", object), OperationView)
]


class Front:
    def __init__(self, site: WSGIApplication) -> None:
        """`site` answers all else, and counts and logs what it answers."""
        self._bodies, self._merger, self._pools = Bodies(), Merger(), Pools(site)
        self._counts, self._logs = bool(settings.METRICS_TOKEN), settings.LOG_FORMAT == "json"
        self._prefix = settings.FORCE_SCRIPT_NAME

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            raise ValueError(f"Thumbsite speaks HTTP, not {scope['type']}.")
        if stream := await self._answer(scope, receive, send):
            await relay(stream, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> Stream | None:
        """Give the stream that goes on from the answer, if any. The request is freed by then."""
        started, environ, body, is_own = perf_counter(), environ_of(scope), b"", True
        streams: list[Stream] = []
        if self._prefix:
            subpath.take_off(environ, self._prefix)
        try:
            if (
                environ.get("CONTENT_LENGTH", "0") != "0"
                or "HTTP_TRANSFER_ENCODING" in environ
                or scope["http_version"] >= "2"
            ):
                body = await self._bodies.read(environ, receive)
            if begun := _begin(environ, body):
                show, operation = begun
                await self._merger.perform(operation)
                answer = answers.json_answer(environ, dumps(show(operation)))
            elif ready := _without_a_thread(environ):
                answer = ready
            else:
                environ[HAND_OVER] = streams.append
                answer, is_own = await self._pools.answer(with_body(environ, body)), False
        except Exception as error:
            answer = answers.refusal(environ, error)
        if self._counts and is_own:
            traffic.count(environ, answer.status, perf_counter() - started)
        if self._logs and is_own:
            request_id = logs.request_id(environ)
            logs.access(environ, request_id, answer.status, perf_counter() - started)
            answer = answer._replace(
                headers=[*answer.headers, (b"x-request-id", request_id.encode())]
            )
        status, headers, body = answer
        if streams and status == HTTPStatus.OK:
            await send_first(answer, send)
            return streams.pop()
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return None


def _begin(environ: WSGIEnvironment, body: bytes) -> tuple[Show, Operation] | None:
    """Run a like's or a read's view up to its operation, if that takes no I/O and meets no error.

    A request that does is left to a thread, where the same view starts afresh.
    """
    path, sent = environ["PATH_INFO"], environ["RAW_URI"]
    if not path.startswith(API) or environ["REQUEST_METHOD"] not in _METHODS:
        return None
    is_encoded = "%" in sent or not sent.isascii()  # Then an id may hold slashes.
    path = (sent.partition(API)[2] if is_encoded else path[len(API) :]).removesuffix("/")
    for match, view_class, route in _ROUTES:
        if found := match(path):
            try:
                check_host(environ.get("HTTP_HOST", "localhost"))
                arguments = decoded(found.groupdict()) if is_encoded else found.groupdict()
                if get_type(arguments["type"]).hides:
                    return None
                environ["thumbsite.route"] = route
                return view_class.show, view_class().handle(request_of(environ, body), arguments)
            except Exception:
                return None
    return None


def _without_a_thread(environ: WSGIEnvironment) -> Answer | None:
    """Answer what must not wait behind pages: the liveness probe, and a browser's preflight."""
    method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
    if method == "GET" and path.removesuffix("/") == "/healthz":
        return answers.json_answer(environ, b'{"status": "ok"}')
    is_preflight = method == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in environ
    return answers.preflight(environ) if is_preflight and path.startswith(API) else None
