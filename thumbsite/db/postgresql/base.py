from math import inf
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from thumbs.db.vendors.postgresql import PostgreSQL
from thumbsite.db.postgresql.limits import Connection, limited_cursor
from thumbsite.db.recovery import Recovering


class _Driver:
    """psycopg, as Django sees it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(psycopg, name)

    def connect(
        self, *, read_timeout: float = inf, statement_timeout: float = inf, **params: Any
    ) -> Connection:
        connection = Connection.connect(**params)
        usual: Any = connection.cursor_factory
        connection.cursor_factory = limited_cursor(usual)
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
