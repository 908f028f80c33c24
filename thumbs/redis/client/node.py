"""Round trips to one Redis server, on connections that are kept open between them."""

import os
from collections.abc import Sequence
from math import inf
from time import monotonic
from typing import Any

from hiredis import pack_command
from redis import ConnectionPool, ReadOnlyError, RedisError, ResponseError, SSLConnection
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection
from redis.exceptions import MasterDownError
from redis.retry import Retry

from thumbs.errors import RedisIsCluster, RedisReadOnly, RedisUnavailable
from thumbs.redis.client.breaker import Breaker
from thumbs.redis.client.script import Command

TIMEOUT = 1.5
WAIT_MS = 1000
IDLE = 0.25  # A connection that lay idle for longer may have been closed by the server.
ROLE_PAUSE = 0.5  # How long a connection trusts that its server is still the primary.

# Connection, commands, replicas, start, and when the connection last asked for the server's role.
Flight = tuple[AbstractConnection, int, int, float, float]


class Unsent(RedisUnavailable):
    """The server could not be reached, so no command has run."""


class Unconfirmed(ResponseError):
    """In place of the reply to a command that ran, but that too few replicas are known to have."""


class Node:
    """Sends each command once. A retry could run a script twice, or hang a request.

    It drops its connections to a server that has become a replica, even one that only reads,
    because by now the address may lead to the new primary.
    """

    def __init__(self, pool: ConnectionPool, **address: object) -> None:
        self._pool = pool
        self._address = address
        self._idle: list[tuple[AbstractConnection, float, float]] = []
        self._breaker = Breaker()
        os.register_at_fork(after_in_child=self._idle.clear)

    def server_of(self, slot: int) -> object:
        """Give something that is the same for the slots of one server."""
        return self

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
            connection, used, asked = self._idle.pop()
        except IndexError:
            connection, asked = self._connect(started), -inf
        else:
            if started - used > IDLE and _was_closed(connection):
                connection, asked = self._connect(started), -inf
        if (
            not self._address and started - asked > ROLE_PAUSE
        ):  # A cluster's node redirects instead.
            commands, asked = [("HELLO",), *commands], started  # No ACL forbids it, unlike INFO.
        if replicas:
            commands = [*commands, ("WAIT", replicas, WAIT_MS)]
        try:
            connection.send_packed_command((b"".join(map(pack_command, commands)),), False)
        except RedisError as error:
            self._failed(started)
            raise RedisUnavailable from error
        return connection, len(commands), replicas, started, asked

    def receive(self, flight: Flight) -> list[Any]:
        connection, size, replicas, started, asked = flight
        replies = []
        refusal: RedisUnavailable | None = None
        try:
            for _ in range(size):
                try:
                    replies.append(connection.read_response())
                except ResponseError as error:
                    replies.append(error)
                    if isinstance(error, ReadOnlyError | MasterDownError):
                        refusal = RedisReadOnly()
        except RedisError as error:
            self._failed(started)
            raise RedisUnavailable from error
        self._breaker.succeeded()
        if asked == started:
            refusal = self._unfit(replies.pop(0), connection) or refusal
        if refusal:
            connection.disconnect()
            self._idle.clear()
            raise refusal
        if replicas:
            confirmed = replies.pop()
            if not isinstance(confirmed, int) or confirmed < replicas:
                # This may be a deposed primary. A new connection asks Sentinel for the real one.
                connection.disconnect()
                self._idle.clear()
                return [r if isinstance(r, ResponseError) else Unconfirmed() for r in replies]
        self._idle.append((connection, monotonic(), asked))
        return replies

    def _unfit(self, hello: object, connection: AbstractConnection) -> RedisUnavailable | None:
        server = dict(zip(hello[::2], hello[1::2], strict=True)) if isinstance(hello, list) else {}
        if server.get("mode") == "cluster":
            options = self._pool.connection_kwargs
            scheme = "rediss" if isinstance(connection, SSLConnection) else "redis"
            host, port = options.get("host", "host"), options.get("port", 6379)
            return RedisIsCluster(
                f"{scheme}+cluster://{f'[{host}]' if ':' in host else host}:{port}"
            )
        return RedisReadOnly() if server.get("role") == "replica" else None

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
