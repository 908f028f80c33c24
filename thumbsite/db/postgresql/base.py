from collections.abc import Generator
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from thumbs.db.vendors.postgresql import PostgreSQL
from thumbsite.db.recovery import Recovering

_CANCEL_SECONDS = 0.4


class Connection(psycopg.Connection[Any]):
    """Has time limits. libpq has none, and behind a pooler the server's would bind other clients.

    A slow statement is cancelled, and a server that stays silent even then is given up.
    """

    statement_timeout = read_timeout = inf

    def wait(self, gen: Any, *args: Any, **kwargs: Any) -> Any:
        return super().wait(self._limited(gen), *args, **kwargs)

    def _limited(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        started, cancel_after, ready = monotonic(), self.statement_timeout, None
        while True:
            try:
                awaited = exchange.send(ready)
            except StopIteration as end:
                return end.value
            ready = yield awaited  # psycopg comes back ten times a second, ready or not.
            if ready:
                continue
            waited = monotonic() - started
            if waited > self.read_timeout:
                self.close()
                raise psycopg.OperationalError(f"No answer in {self.read_timeout} seconds.")
            if waited > cancel_after:
                cancel_after = inf
                with suppress(psycopg.OperationalError):
                    self.cancel_safe(timeout=_CANCEL_SECONDS)


class _Driver:
    """psycopg, as Django sees it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(psycopg, name)

    def connect(
        self, *, read_timeout: float = inf, statement_timeout: float = inf, **params: Any
    ) -> Connection:
        connection = Connection.connect(**params)
        connection.read_timeout, connection.statement_timeout = read_timeout, statement_timeout
        return connection


class DatabaseWrapper(Recovering, base.DatabaseWrapper):
    Database: Any = _Driver()
    READ_ONLY = PostgreSQL.READ_ONLY

    def init_connection_state(self) -> None:
        """Every process sets the same, so a pooler may mix their sessions.

        The limit frees a vanished worker's locks. Compiling a query would take longer than any run.
        """
        super().init_connection_state()
        with self.cursor() as cursor:
            cursor.execute("SET idle_in_transaction_session_timeout = '60s'; SET jit = off")
