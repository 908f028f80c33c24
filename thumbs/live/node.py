"""Round trips to one Redis server, on connections that are kept open between them."""

import os
from collections.abc import Sequence
from time import monotonic
from typing import Any

from hiredis import pack_command
from redis import ConnectionPool, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.retry import Retry

from thumbs.breaker import Breaker
from thumbs.errors import OutcomeUnknown, RedisUnavailable

TIMEOUT = 1.5
WAIT_MS = 1000
IDLE = 0.25  # A connection that lay idle for longer may have been closed by the server.

Command = tuple[Any, ...]


class Node:
    """Sends each command once. A retry could run a script twice, or hang a request."""

    clustered = False

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool
        self._idle: list[tuple[AbstractConnection, float]] = []
        self._breaker = Breaker()
        os.register_at_fork(after_in_child=self._idle.clear)

    def exchange(
        self, commands: Sequence[Command], near: str | None = None, replicas: int = 0
    ) -> list[Any]:
        """Send commands in one round trip. Give each one's reply, or its ResponseError.

        `near` is a key of the server that a command without keys is meant for.
        With `replicas`, wait until that many have the commands' writes.
        """
        if not self._breaker.allows():
            raise RedisUnavailable
        if replicas:
            commands = [*commands, ("WAIT", replicas, WAIT_MS)]
        started = monotonic()
        replies = []
        try:
            connection = self._take(started)
            connection.send_packed_command((b"".join(map(pack_command, commands)),), False)
            for _ in commands:
                try:
                    replies.append(connection.read_response())
                except ResponseError as error:
                    replies.append(error)
        except RedisError as error:
            self._idle.clear()
            self._breaker.failed(started=started)
            raise RedisUnavailable from error
        self._idle.append((connection, monotonic()))
        self._breaker.succeeded()
        if replicas:
            confirmed = replies.pop()
            if not isinstance(confirmed, int) or confirmed < replicas:
                raise OutcomeUnknown
        return replies

    def _take(self, now: float) -> AbstractConnection:
        try:
            connection, used = self._idle.pop()
        except IndexError:
            return self._connect()
        if now - used > IDLE and _was_closed(connection):
            return self._connect()
        return connection

    def _connect(self) -> AbstractConnection:
        connection: AbstractConnection = self._pool.connection_class(
            **{
                **self._pool.connection_kwargs,
                "decode_responses": True,
                "protocol": 2,
                "maint_notifications_config": None,
                "retry": Retry(NoBackoff(), 0),
                "socket_timeout": TIMEOUT,
                "socket_connect_timeout": TIMEOUT,
            }
        )
        connection.connect()
        return connection


def _was_closed(connection: AbstractConnection) -> bool:
    try:
        return connection.can_read()
    except RedisError:
        return True
