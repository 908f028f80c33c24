"""The one way to Redis: commands and registered scripts, through the django-redis connection."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha1
from pathlib import Path
from time import perf_counter
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.core.signals import setting_changed
from django.dispatch import receiver
from django_redis import get_redis_connection
from redis.exceptions import NoScriptError, ResponseError

from thumbs.conf import conf
from thumbs.errors import OutcomeUnknown, RedisUnavailable
from thumbs.ops.metrics import REDIS_SECONDS
from thumbs.redis.client import cluster
from thumbs.redis.client.node import Command, Node, Unconfirmed

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the scripts inside the package; a checkout has them at its top level.
_SCRIPTS = _PACKAGE / "lua" if (_PACKAGE / "lua").is_dir() else _PACKAGE.parent / "scripts" / "lua"
# Those with no class in redis-py. The last two end a script that deleted a key of a moving slot.
_REFUSALS = (
    "BUSY",
    "MISCONF",
    "NOREPLICAS",
    "Script attempted to access a non local key",
    "Unable to execute multiple keys command",
)

_sources: dict[str, bytes] = {}


class Script:
    """A file of scripts/lua. Calling it gives the command that runs it."""

    def __init__(self, name: str) -> None:
        source = (_SCRIPTS / f"{name}.lua").read_bytes()
        self.sha = sha1(source, usedforsecurity=False).hexdigest()
        _sources[self.sha] = source

    def __call__(self, keys: Sequence[str], args: Sequence[object] = ()) -> Command:
        return ("EVALSHA", self.sha, len(keys), *keys, *args)


@cache
def transport() -> Node | cluster.Cluster:
    alias = conf().cache
    factory = caches[alias].client.connection_factory  # type: ignore[attr-defined]
    if isinstance(factory, cluster.ConnectionFactory):
        return factory.transport(settings.CACHES[alias]["LOCATION"][0])
    return Node(get_redis_connection(alias).connection_pool)


def send(command: Command, *, near: str | None = None) -> Any:
    return send_many((command,), near=near)[0]


def send_many(
    commands: Sequence[Command], *, near: str | None = None, replicas: int = 0
) -> list[Any]:
    """Run commands in one round trip per server, and give their replies.

    A script that the server has forgotten runs again by its source, after the others.
    """
    if not commands:
        return []
    started = perf_counter()
    replies = transport().exchange(commands, near, replicas)
    REDIS_SECONDS.observe(perf_counter() - started)
    for reply in replies:
        if isinstance(reply, ResponseError):
            return _mend(commands, replies, replicas)
    return replies


def _mend(commands: Sequence[Command], replies: list[Any], replicas: int) -> list[Any]:
    """Run forgotten scripts again, and raise for any other error, a lack of replicas last."""
    for reply in replies:
        if isinstance(reply, ResponseError) and not isinstance(reply, NoScriptError | Unconfirmed):
            if type(reply) is ResponseError and not str(reply).startswith(_REFUSALS):
                raise reply
            raise RedisUnavailable from reply
    forgotten = [place for place, reply in enumerate(replies) if isinstance(reply, NoScriptError)]
    again = [("EVAL", _sources[commands[place][1]], *commands[place][2:]) for place in forgotten]
    for place, reply in zip(forgotten, send_many(again, replicas=replicas), strict=True):
        replies[place] = reply
    if any(isinstance(reply, Unconfirmed) for reply in replies):
        raise OutcomeUnknown
    return replies


@receiver(setting_changed)
def _reconnect(setting: str, **_: object) -> None:
    if setting in {"CACHES", "THUMBS_CACHE"}:
        transport.cache_clear()
