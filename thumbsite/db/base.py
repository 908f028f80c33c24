from collections.abc import Callable
from time import monotonic
from typing import Any

from django import db
from django.db.backends.mysql import base
from MySQLdb import OperationalError
from MySQLdb.constants.CR import CONN_HOST_ERROR, SERVER_LOST

from thumbs.redis.client.breaker import Breaker

IDLE = 0.5  # A connection that lay idle for longer may have been closed by the server.

_breaker = Breaker()


def _noting_timeouts(execute: Callable[..., Any], *query: Any) -> Any:
    started = monotonic()
    try:
        return execute(*query)
    except db.OperationalError as error:
        if error.args[0] == SERVER_LOST:
            _breaker.failed(started=started)
        raise


class DatabaseWrapper(base.DatabaseWrapper):
    """Replaces a dead connection by itself, since API calls send no request signals to do it.

    A call that times out loses its connection, so a breaker on connecting covers every call.
    """

    _used_at = 0.0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(_noting_timeouts)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not _breaker.allows():
            raise OperationalError(CONN_HOST_ERROR, "MySQL did not answer a moment ago.")
        started = monotonic()
        try:
            connection = super().get_new_connection(conn_params)
        except OperationalError:
            _breaker.failed(started=started)
            raise
        _breaker.succeeded()
        self._used_at = monotonic()
        return connection

    def prepare_database(self) -> None:
        """Before `migrate`, see that new tables can hold any text. MariaDB defaults to latin1."""
        with self.cursor() as cursor:
            cursor.execute("SELECT @@character_set_database")
            if cursor.fetchone() != ("utf8mb4",):
                cursor.execute("ALTER DATABASE CHARACTER SET utf8mb4")

    def close_if_health_check_failed(self) -> None:
        now = monotonic()
        doubtful = self.errors_occurred or now - self._used_at > IDLE
        self._used_at = now
        if doubtful and self.connection is not None and self.autocommit:
            self.errors_occurred = False
            if not self.is_usable():
                if monotonic() - now > IDLE:
                    _breaker.failed(started=now)
                self.close()
