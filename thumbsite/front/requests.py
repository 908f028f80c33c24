"""Reading a whole request from an ASGI server, before any thread is taken for it."""

import sys
from asyncio import AbstractEventLoop, CancelledError, current_task, get_running_loop
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from io import BytesIO
from time import monotonic
from typing import Any
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpRequest, QueryDict, UnreadablePostError

from thumbs.errors import RequestTimeout

BODY_SECONDS = 15
BYTES_UNDER_WAY = 64 * 1024 * 1024  # Of all the bodies that are still arriving.
_KEYS_KEPT = 500
_LOOK_EVERY = 0.25

Scope = Mapping[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]


def environ_of(scope: Scope) -> WSGIEnvironment:
    """Give the request as Django takes it, with no body yet."""
    headers = scope["headers"]
    environ: WSGIEnvironment = {_keys[name]: value.decode("latin-1") for name, value in headers}
    if len(environ) < len(headers):
        environ = _joined(headers)
    path, client = scope["path"], scope["client"]
    environ["REQUEST_METHOD"] = scope["method"]
    environ["PATH_INFO"] = path if path.isascii() else path.encode().decode("latin-1")
    environ["RAW_URI"] = scope["raw_path"].decode("latin-1")
    environ["QUERY_STRING"] = scope["query_string"].decode("latin-1")
    environ["REMOTE_ADDR"] = client[0] if client else ""
    environ["SERVER_NAME"], environ["SERVER_PORT"] = scope["server"] or ("", 0)
    environ["wsgi.url_scheme"] = scope["scheme"]
    return environ


class _Keys(dict[bytes, str]):
    """A name with an underscore gets no key, or it could pass for a header that a proxy has set."""

    def __missing__(self, header: bytes) -> str:
        key = header.decode("latin-1").upper().replace("-", "_")
        if key not in {"CONTENT_TYPE", "CONTENT_LENGTH"}:
            key = f"HTTP_{key}"
        if len(self) > _KEYS_KEPT:
            self.clear()
        return self.setdefault(header, "" if b"_" in header else key)


_keys = _Keys()


def _joined(headers: Iterable[tuple[bytes, bytes]]) -> WSGIEnvironment:
    values = defaultdict(list)
    for name, value in headers:
        values[_keys[name]].append(value.decode("latin-1"))
    return {key: ("; " if key == "HTTP_COOKIE" else ",").join(each) for key, each in values.items()}


class Bodies:
    """A body's time is up after BODY_SECONDS, or when it is the oldest and they fill their room.

    One timer serves them all. A `timeout` for each would cost a reaction a tenth of its time.
    """

    def __init__(self) -> None:
        self._began: dict[Any, float] = {}  # By the task that waits for it.
        self._sizes: dict[Any, int] = {}
        self._total = 0
        self._most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        self._watched: AbstractEventLoop | None = None  # The loop, while the timer runs on it.

    async def read(self, environ: WSGIEnvironment, receive: Receive) -> bytes:
        """Give the body, or raise an error that says why it was not waited for."""
        if (length := int(environ.get("CONTENT_LENGTH", -1))) > self._most:
            raise RequestDataTooBig
        self._watched = self._watched or self._watch()
        task: Any = current_task(self._watched)
        self._began[task] = monotonic()
        try:
            message = await receive()
            if len(body := message.get("body", b"")) == length:  # No need to hear that it ends.
                return body
            return await self._read_on(task, message, receive)
        except CancelledError:
            if task in self._began or task.uncancel():  # It was not only this that cancelled it.
                raise
            raise RequestTimeout from None
        finally:
            self._began.pop(task, None)

    async def _read_on(self, task: Any, message: Mapping[str, Any], receive: Receive) -> bytes:
        body = bytearray()
        try:
            while message["type"] == "http.request":
                body += message.get("body", b"")
                if len(body) > self._most:
                    raise RequestDataTooBig
                if not message.get("more_body"):
                    return bytes(body)
                self._make_room(task, len(body))
                message = await receive()
        finally:
            self._total -= self._sizes.pop(task, 0)
        raise UnreadablePostError("The connection closed before the body's end.")

    def _make_room(self, task: Any, size: int) -> None:
        self._total += size - self._sizes.get(task, 0)
        self._sizes[task] = size
        while self._total > BYTES_UNDER_WAY:
            self._end(next(iter(self._sizes)))

    def _watch(self) -> AbstractEventLoop:
        loop = get_running_loop()
        loop.call_later(_LOOK_EVERY, self._end_the_overdue)
        return loop

    def _end_the_overdue(self) -> None:
        self._watched = self._watch() if self._began else None
        since = monotonic() - BODY_SECONDS
        for task in [task for task, began in self._began.items() if began < since]:
            self._end(task)

    def _end(self, task: Any) -> None:
        self._total -= self._sizes.pop(task, 0)
        del self._began[task]
        task.cancel()


def with_body(environ: WSGIEnvironment, body: bytes) -> WSGIEnvironment:
    """Give a whole WSGI environment. It is a copy, as Django changes the one that it gets."""
    whole = {**environ, "wsgi.input": BytesIO(body), "wsgi.errors": sys.stderr}
    whole["CONTENT_LENGTH"] = str(len(body))
    whole.pop("HTTP_TRANSFER_ENCODING", None)
    return whole


class BareRequest(HttpRequest):
    """A request whose cookies play no part. It costs a fraction of Django's own."""

    def __init__(self, environ: WSGIEnvironment, body: bytes) -> None:
        self._bytes = body
        self.META, self.COOKIES, self.method = environ, {}, environ["REQUEST_METHOD"]
        self.path = self.path_info = environ["PATH_INFO"]

    @property
    def body(self) -> bytes:
        return self._bytes

    @property
    def GET(self) -> QueryDict:  # type: ignore[override]  # noqa: N802
        return QueryDict(self.META["QUERY_STRING"])


def request_of(environ: WSGIEnvironment, body: bytes) -> HttpRequest:
    if "HTTP_COOKIE" in environ and "HTTP_AUTHORIZATION" not in environ:
        return WSGIRequest(with_body(environ, body) | {"CONTENT_TYPE": _media_type(environ)})
    return BareRequest(environ, body)


def _media_type(environ: WSGIEnvironment) -> str:
    """Bodies are UTF-8, whatever a parameter says."""
    return str(environ.get("CONTENT_TYPE", "")).partition(";")[0]
