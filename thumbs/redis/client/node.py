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

from thumbs.errors import RedisUnavailable
from thumbs.redis.client.breaker import Breaker

TIMEOUT = 1.5
WAIT_MS = 1000
IDLE = 0.25  # A connection that lay idle for longer may have been closed by the server.

Command = tuple[Any, ...]
Flight = tuple[AbstractConnection, int, int, float]  # Connection, commands, replicas, start.


class Unsent(RedisUnavailable):
    """The server could not be reached, so no command has run."""


class Unconfirmed(ResponseError):
    """In place of the reply to a command that ran, but that too few replicas are known to have."""


class Node:
    """Sends each command once. A retry could run a script twice, or hang a request."""

    clustered = False

    def __init__(self, pool: ConnectionPool, **address: object) -> None:
        self._pool = pool
        self._address = address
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
        return self.receive(self.send(commands, replicas))

    def send(self, commands: Sequence[Command], replicas: int) -> Flight:
        if not self._breaker.allows():
            raise Unsent
        started = monotonic()
        try:
            connection, used = self._idle.pop()
        except IndexError:
            connection = self._connect(started)
        else:
            if started - used > IDLE and _was_closed(connection):
                connection = self._connect(started)
        if replicas:
            commands = [*commands, ("WAIT", replicas, WAIT_MS)]
        try:
            connection.send_packed_command((b"".join(map(pack_command, commands)),), False)
        except RedisError as error:
            self._failed(started)
            raise RedisUnavailable from error
        return connection, len(commands), replicas, started

    def receive(self, flight: Flight) -> list[Any]:
        connection, size, replicas, started = flight
        replies = []
        try:
            for _ in range(size):
                try:
                    replies.append(connection.read_response())
                except ResponseError as error:
                    replies.append(error)
        except RedisError as error:
            self._failed(started)
            raise RedisUnavailable from error
        self._breaker.succeeded()
        if replicas:
            confirmed = replies.pop()
            if not isinstance(confirmed, int) or confirmed < replicas:
                # This may be a deposed primary. A new connection asks Sentinel for the real one.
                connection.disconnect()
                self._idle.clear()
                return [r if isinstance(r, ResponseError) else Unconfirmed() for r in replies]
        self._idle.append((connection, monotonic()))
        return replies

    def _connect(self, started: float) -> AbstractConnection:
        connection: AbstractConnection = self._pool.connection_class(
            **{
                **self._pool.connection_kwargs,
                **self._address,
                "decode_responses": True,
                "protocol": 2,
                "maint_notifications_config": None,
                "retry": Retry(NoBackoff(), 0),
                "socket_timeout": TIMEOUT,
                "socket_connect_timeout": TIMEOUT,
            }
        )
        try:
            connection.connect()
        except RedisError as error:
            self._failed(started)
            raise Unsent from error
        return connection

    def _failed(self, started: float) -> None:
        self._idle.clear()
        self._breaker.failed(started=started)


def _was_closed(connection: AbstractConnection) -> bool:
    try:
        return connection.can_read()
    except RedisError:
        return True
