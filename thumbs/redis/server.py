"""How the Redis servers are set up, as far as they will tell."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from redis.exceptions import NoPermissionError, ResponseError

from thumbs.errors import RedisUnavailable
from thumbs.redis.client.connection import send
from thumbs.redis.client.node import Command
from thumbs.redis.keys import Shard, shards


class Setup(NamedTuple):
    """None stands for what the server keeps to itself. Hosted ones often forbid CONFIG."""

    version: str | None
    eviction: str | None
    maxmemory: int
    appendonly: str | None
    appendfsync: str | None
    save: str | None

    @property
    def loss_window(self) -> str:
        """Say which acknowledged changes a crash of this server can lose."""
        if self.appendonly == "yes" and self.appendfsync == "always":
            return _("none (appendfsync always)")
        if self.appendonly == "yes" and self.appendfsync == "everysec":
            return _("up to 2 s of unsynced changes (appendfsync everysec)")
        if self.appendonly == "yes":
            return _("about 30 s of unsynced changes if the machine stops (appendfsync no)")
        if self.appendonly is None:
            return _("unknown (Redis forbids CONFIG GET)")
        if self.save:
            return _("all unsynced changes since the last snapshot (appendonly no)")
        return _("all unsynced changes (appendonly no, and no snapshots)")


def setups() -> list[Setup]:
    """Give each different setup among the servers that hold shards."""
    return list(dict.fromkeys(map(_setup, shards())))


def loss_window(of: list[Setup]) -> str:
    return "; ".join(dict.fromkeys(setup.loss_window for setup in of))


def _setup(shard: Shard) -> Setup:
    lines = (_ask(("INFO",), shard) or "").splitlines()
    info = dict(line.split(":", 1) for line in lines if ":" in line)
    pairs = _ask(("CONFIG", "GET", "appendonly", "appendfsync", "save"), shard) or []
    config = dict(zip(pairs[::2], pairs[1::2], strict=True))
    return Setup(
        version=info.get("redis_version"),
        eviction=info.get("maxmemory_policy"),
        maxmemory=int(info.get("maxmemory", 0)),
        appendonly=config.get("appendonly"),
        appendfsync=config.get("appendfsync"),
        save=config.get("save"),
    )


def _ask(command: Command, shard: Shard) -> Any:
    """Give the reply, or None if the command is renamed or denied."""
    try:
        return send(command, near=shard.meta)
    except ResponseError:
        return None
    except RedisUnavailable as error:
        if isinstance(error.__cause__, NoPermissionError):
            return None
        raise
