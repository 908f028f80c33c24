"""Running the rest of the site, as the WSGI application that it is, on threads for each kind."""

import re
from asyncio import Future, get_running_loop
from dataclasses import dataclass
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from thumbs.cache.lanes import Lane
from thumbs.errors import Overloaded
from thumbsite.front.answers import Answer, encoded
from thumbsite.handlers import API

# The threads, the length of the queue, and the longest wait in it. A login keeps a core busy.
PAGES, LOGINS, BATCHES, PROBES = (6, 256, 10), (1, 64, 15), (2, 64, 10), (2, 64, 5)
STREAMS = (2, 1024, 10)  # For their opening alone.
_PASSWORD_PATHS = frozenset(
    {
        f"{API}tokens",
        f"{API}users",
        f"{API}users/me",
        f"{API}users/me/password",
        "/sign-in",
        "/sign-up",
        "/email",
        "/password/change",
        "/password/new",
        "/admin/login",
        "/admin/password_change",
        "/admin/users/user/add",
        "/admin/users/user/*/password",
    }
)


@dataclass(slots=True)
class _Call:
    environ: WSGIEnvironment
    future: Future[Answer]
    outcome: Answer | Exception | None = None


class Pools:
    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._pages = self._lane("pages", *PAGES)
        self._logins = self._lane("logins", *LOGINS)
        self._batches = self._lane("batches", *BATCHES)
        self._probes = self._lane("probes", *PROBES)
        self._streams = self._lane("streams", *STREAMS)

    def answer(self, environ: WSGIEnvironment) -> Future[Answer]:
        """Give the application's answer, or Overloaded if this kind of work has no room."""
        path, lane = environ["PATH_INFO"].removesuffix("/"), self._pages
        writes = environ["REQUEST_METHOD"] in {"POST", "PUT", "PATCH"}
        if writes and re.sub(r"/\d+/", "/*/", path) in _PASSWORD_PATHS:
            lane = self._logins
        elif path == f"{API}thumbs":
            lane = self._batches
        elif path.startswith(f"{API}streams"):
            lane = self._streams
        elif path in {"/readyz", "/metrics"}:
            lane = self._probes
        lane.put(call := _Call(environ, get_running_loop().create_future()))
        return call.future

    def _lane(self, name: str, threads: int, room: int, deadline: float) -> Lane[_Call]:
        return Lane(
            name,
            self._work,
            _end,
            lambda call: _end([call]),
            threads=threads,
            room=room,
            deadline=deadline,
        )

    def _work(self, calls: list[_Call]) -> None:
        for call in calls:
            try:
                call.outcome = call_wsgi(self._application, call.environ)
            except Exception as error:
                call.outcome = error


def call_wsgi(application: WSGIApplication, environ: WSGIEnvironment) -> Answer:
    head: list[Any] = []
    chunks = application(environ, lambda *started: head.extend(started))  # type: ignore[arg-type]
    try:
        body = b"".join(chunks)
    finally:
        if hasattr(chunks, "close"):
            chunks.close()
    return Answer(int(head[0][:3]), encoded((name, value.strip()) for name, value in head[1]), body)


def _end(calls: list[_Call]) -> None:
    for call in calls:
        if call.future.cancelled():
            continue
        if isinstance(call.outcome, Answer):
            call.future.set_result(call.outcome)
        else:
            call.future.set_exception(call.outcome or Overloaded())
