from contextlib import closing
from time import monotonic
from typing import Any

from django.db.backends.mysql import base
from MySQLdb import Error, OperationalError
from MySQLdb.constants.CR import CONN_HOST_ERROR, SSL_CONNECTION_ERROR

from thumbs.db.server import READ_ONLY, says_read_only
from thumbs.redis.client.breaker import Breaker
from thumbsite.db import tls

CHECK_PAUSE = 0.5

_breaker = Breaker()


class DatabaseWrapper(base.DatabaseWrapper):
    """Replaces a dead connection by itself, since API calls send no request signals to do it.

    So too one to a read-only server, as its address may lead to a new primary by now.

    A call that times out loses its connection, so a breaker on connecting covers every call. Only
    a server that is slow to connect or to answer the check opens it, and never a slow query.
    """

    _checked_at = 0.0

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        params.pop("statement_timeout", None)
        return params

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
        # Unless it checks the certificate, MariaDB's library falls back to plain text.
        wanted = conn_params.get("ssl_mode") in tls.ENCRYPTED
        if wanted and not _row(connection, "SHOW STATUS LIKE 'Ssl_cipher'")[1]:
            connection.close()
            raise OperationalError(SSL_CONNECTION_ERROR, "The server does not offer TLS.")
        self._checked_at = monotonic()
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        if seconds := self.settings_dict["OPTIONS"].get("statement_timeout"):
            if self.mysql_is_mariadb:
                limits = {"max_statement_time": seconds}
            else:  # Its limit is for SELECT alone. What keeps a request's write is a lock.
                waits = ("innodb_lock_wait_timeout", "lock_wait_timeout")
                limits = dict.fromkeys(waits, max(int(seconds), 1))
                limits["max_execution_time"] = int(seconds * 1000)
            with self.cursor() as cursor:
                cursor.execute(f"SET {', '.join(f'{n} = %s' for n in limits)}", [*limits.values()])

    def prepare_database(self) -> None:
        """Before `migrate`, see that new tables can hold any text. MariaDB defaults to latin1."""
        with self.cursor() as cursor:
            cursor.execute("SELECT @@character_set_database")
            if cursor.fetchone() != ("utf8mb4",):
                cursor.execute("ALTER DATABASE CHARACTER SET utf8mb4")

    def close_if_health_check_failed(self) -> None:
        now = monotonic()
        due = self.errors_occurred or now - self._checked_at > CHECK_PAUSE
        if due and self.connection is not None and self.autocommit:
            self.errors_occurred, self._checked_at = False, now
            try:
                if not says_read_only(_row(self.connection, READ_ONLY)):
                    return
            except Error:
                if monotonic() - now > CHECK_PAUSE:
                    _breaker.failed(started=now)
            self.close()


def _row(connection: Any, query: str) -> tuple[Any, ...]:
    with closing(connection.cursor()) as cursor:
        cursor.execute(query)
        row: tuple[Any, ...] = cursor.fetchone()
    return row
