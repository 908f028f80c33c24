"""The one way to Redis: commands and registered scripts, through the django-redis connection."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha1
from pathlib import Path
from time import perf_counter
from typing import Any

from django.core.signals import setting_changed
from django.dispatch import receiver
from django_redis import get_redis_connection
from redis.exceptions import NoScriptError, ResponseError

from thumbs.conf import conf
from thumbs.errors import RedisUnavailable
from thumbs.live.node import Command, Node
from thumbs.metrics import REDIS_SECONDS

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the scripts inside the package; a checkout has them at its top level.
_SCRIPTS = _PACKAGE / "lua" if (_PACKAGE / "lua").is_dir() else _PACKAGE.parent / "scripts" / "lua"
_REFUSALS = ("BUSY", "MISCONF", "NOREPLICAS")  # Those that redis-py has no class for.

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
def transport() -> Node:
    return Node(get_redis_connection(conf().cache).connection_pool)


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
    for place, reply in enumerate(replies):
        if isinstance(reply, NoScriptError):
            _, sha, *rest = commands[place]
            replies[place] = send_many([("EVAL", _sources[sha], *rest)], replicas=replicas)[0]
        elif isinstance(reply, ResponseError):
            if type(reply) is ResponseError and not str(reply).startswith(_REFUSALS):
                raise reply
            raise RedisUnavailable from reply
    return replies


@receiver(setting_changed)
def _reconnect(setting: str, **_: object) -> None:
    if setting in {"CACHES", "THUMBS_CACHE"}:
        transport.cache_clear()
