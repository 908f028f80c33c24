"""The one way to Redis: commands and registered scripts, through the django-redis connection.

redis-py is an extra, so it is imported only once there is something to send.
"""

from collections.abc import Sequence
from functools import cache
from time import perf_counter
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import caches
from django.core.signals import setting_changed
from django.db import ProgrammingError
from django.dispatch import receiver

from thumbs.conf import conf
from thumbs.errors import DatabaseUnavailable, NoRedis, OutcomeUnknown, RedisUnavailable
from thumbs.ops.metrics import REDIS_SECONDS
from thumbs.redis.client.ownership import Ownership
from thumbs.redis.client.script import Command, by_source

if TYPE_CHECKING:
    from thumbs.redis.client.cluster import Cluster
    from thumbs.redis.client.node import Node

# Those with no class in redis-py. The last two end a script that deleted a key of a moving slot.
_REFUSALS = (
    "BUSY",
    "MISCONF",
    "NOREPLICAS",
    "Script attempted to access a non local key",
    "Unable to execute multiple keys command",
)


@cache
def transport() -> "Node | Cluster":
    from django_redis import get_redis_connection

    from thumbs.redis.client import cluster
    from thumbs.redis.client.node import Node

    alias = conf().cache
    factory = caches[alias].client.connection_factory  # type: ignore[attr-defined]
    if isinstance(factory, cluster.ConnectionFactory):
        return factory.transport(settings.CACHES[alias]["LOCATION"][0])
    return Node(get_redis_connection(alias).connection_pool)


@cache
def ownership() -> Ownership:
    return Ownership(send_unchecked)


def send(command: Command, *, near: str | None = None, probe: bool = False) -> Any:
    return send_many((command,), near=near, probe=probe)[0]


def send_many(
    commands: Sequence[Command], *, near: str | None = None, replicas: int = 0, probe: bool = False
) -> list[Any]:
    """Like `send_each`, but raise if any command failed."""
    return _raising(send_each(commands, near=near, replicas=replicas, probe=probe))


def send_each(
    commands: Sequence[Command], *, near: str | None = None, replicas: int = 0, probe: bool = False
) -> list[Any]:
    """Run commands in one round trip per server. Give each one's reply, or its exception.

    A `probe` only asks after Redis's health, so it may go while the database cannot say who it is.
    """
    if not commands:
        return []
    if conf().direct:  # What can do without Redis then goes on as in an outage.
        return [NoRedis()] * len(commands)
    try:
        ownership().check()
    except (DatabaseUnavailable, ProgrammingError):
        if not probe:
            raise
    except RedisUnavailable as error:
        return [error] * len(commands)
    return _exchange(commands, near, replicas)


def send_unchecked(*commands: Command, near: str | None = None) -> Any:
    """Run commands in whoever's Redis it is, and give the last one's reply."""
    if conf().direct:
        raise NoRedis
    return _raising(_exchange(commands, near, 0))[-1]


def _exchange(commands: Sequence[Command], near: str | None, replicas: int) -> list[Any]:
    """A script that the server has forgotten runs again by its source, after the others."""
    started = perf_counter()
    try:
        replies = transport().exchange(commands, near, replicas)
    except RedisUnavailable as error:
        return [error] * len(commands)
    REDIS_SECONDS.observe(perf_counter() - started)
    failed = [place for place, reply in enumerate(replies) if isinstance(reply, Exception)]
    if not failed:
        return replies
    from redis.exceptions import NoScriptError

    forgotten = [place for place in failed if isinstance(replies[place], NoScriptError)]
    for place in failed:
        replies[place] = _explained(replies[place])
    if forgotten:
        again = _exchange([by_source(commands[place]) for place in forgotten], near, replicas)
        for place, reply in zip(forgotten, again, strict=True):
            replies[place] = reply
    return replies


def _explained(reply: Exception) -> Exception:
    """Give what an error reply means to the caller. One that is a fault of ours stays as it is."""
    from redis.exceptions import ResponseError

    from thumbs.redis.client.node import Unconfirmed

    if not isinstance(reply, ResponseError):
        return reply
    if isinstance(reply, Unconfirmed):
        return OutcomeUnknown()
    if str(reply).startswith("OWNER "):
        return ownership().refusal(str(reply).removeprefix("OWNER "))
    if type(reply) is ResponseError and not str(reply).startswith(_REFUSALS):
        return reply
    error = RedisUnavailable()
    error.__cause__ = reply
    return error


def _raising(replies: list[Any]) -> list[Any]:
    """A command's own failure tells more than a shortfall of replicas, so it comes first."""
    if errors := [reply for reply in replies if isinstance(reply, Exception)]:
        raise min(errors, key=lambda error: isinstance(error, OutcomeUnknown))
    return replies


@receiver(setting_changed)
def _reconnect(setting: str, **_: object) -> None:
    if setting in {"CACHES", "THUMBS_CACHE"}:
        transport.cache_clear()
        ownership.cache_clear()
