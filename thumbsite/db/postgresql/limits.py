"""Time limits. libpq has none, and behind a pooler the server's would bind other clients.

A slow statement is cancelled, and a server that stays silent even then is given up.
"""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import inf
from threading import Event, Thread
from time import monotonic, sleep
from typing import Any

import psycopg

_CANCEL_SECONDS = 0.4
_TICK = 0.1

_unwatched: dict["_Call", float] = {}  # When each call is overdue.


class Connection(psycopg.Connection[Any]):
    statement_timeout = read_timeout = inf

    def commit(self) -> None:
        _Call(self).run(super().commit)

    def rollback(self) -> None:
        _Call(self).run(super().rollback)


@cache
def limited_cursor(kind: Any) -> Any:
    class Cursor(kind):
        def execute(self, *args: Any, **kwargs: Any) -> Any:
            return _Call(self.connection).run(super().execute, *args, **kwargs)

        def executemany(self, *args: Any, **kwargs: Any) -> Any:
            return _Call(self.connection).run(super().executemany, *args, **kwargs)

    return Cursor


class _Call:
    """One exchange with the server. If it is overdue, it gets a thread that ends it."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._started, self._given_up = connection, monotonic(), False
        self._answered, self._left_alone = Event(), Event()

    def run(self, exchange: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        connection = self._connection
        _start_watching(os.getpid())
        _unwatched[self] = self._started + min(
            connection.statement_timeout, connection.read_timeout
        )
        try:
            return exchange(*args, **kwargs)
        finally:
            if _unwatched.pop(self, None) is None:  # A late cancel must not hit the next statement.
                self._answered.set()
                self._left_alone.wait()
                if self._given_up:
                    connection.close()
                    raise psycopg.OperationalError(
                        f"No answer in {connection.read_timeout} seconds."
                    )

    def end(self) -> None:
        connection = self._connection
        try:
            if connection.statement_timeout < connection.read_timeout:
                with suppress(psycopg.OperationalError):
                    connection.cancel_safe(timeout=_CANCEL_SECONDS)
            left = self._started + connection.read_timeout - monotonic()
            if not self._answered.wait(None if left == inf else left):
                self._given_up = True
                with (
                    suppress(OSError, psycopg.OperationalError),
                    socket.socket(fileno=os.dup(connection.fileno())) as link,
                ):
                    link.shutdown(socket.SHUT_RDWR)
        finally:
            self._left_alone.set()


@cache
def _start_watching(_process: int) -> None:
    """A forked process inherits no thread."""
    Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    while True:
        sleep(_TICK)
        for call, due in _unwatched.copy().items():
            if monotonic() > due and _unwatched.pop(call, None) is not None:
                Thread(target=call.end, daemon=True).start()


os.register_at_fork(after_in_child=_unwatched.clear)
