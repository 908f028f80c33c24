"""What both back ends do about a server that is dead, hung or read-only."""

from contextlib import closing
from time import monotonic
from typing import Any, ClassVar

from django.db.backends.base.base import BaseDatabaseWrapper

from thumbs.redis.client.breaker import Breaker

CHECK_PAUSE = 0.5

_breaker = Breaker()


class Recovering(BaseDatabaseWrapper):
    """Replaces a dead connection by itself, since API calls send no request signals to do it.

    So too one to a read-only server, as its address may lead to a new primary by now.

    A call that times out loses its connection, so a breaker on connecting covers every call. Only
    a server that is slow to connect or to answer the check opens it, and never a slow query.
    """

    Database: Any
    READ_ONLY: ClassVar[str]
    _checked_at = 0.0

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not _breaker.allows():
            raise self.Database.OperationalError("It did not answer a moment ago.")
        started = monotonic()
        try:
            connection = super().get_new_connection(conn_params)
        except self.Database.OperationalError:
            _breaker.failed(started=started)
            raise
        _breaker.succeeded()
        self._checked_at = monotonic()
        return connection

    def close_if_health_check_failed(self) -> None:
        now = monotonic()
        due = self.errors_occurred or now - self._checked_at > CHECK_PAUSE
        if due and self.connection is not None and self.autocommit:
            self.errors_occurred, self._checked_at = False, now
            try:
                if not first_row(self.connection, self.READ_ONLY)[0]:
                    return
            except self.Database.Error:
                if monotonic() - now > CHECK_PAUSE:
                    _breaker.failed(started=now)
            self.close()


def first_row(connection: Any, query: str) -> tuple[Any, ...]:
    with closing(connection.cursor()) as cursor:
        cursor.execute(query)
        row: tuple[Any, ...] = cursor.fetchone()
    return row
