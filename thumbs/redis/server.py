"""How the Redis servers are set up, as far as they will tell."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from thumbs.errors import RedisUnavailable
from thumbs.redis.client.connection import send
from thumbs.redis.client.script import Command
from thumbs.redis.keys import Shard, shards

_SETTINGS = (
    "appendonly",
    "appendfsync",
    "no-appendfsync-on-rewrite",
    "save",
    "maxmemory",
    "maxmemory-policy",
)


class Setup(NamedTuple):
    """None stands for what the server keeps to itself. Hosted ones often forbid CONFIG."""

    version: str | None
    eviction: str | None
    maxmemory: int
    has_aof: bool | None
    config: tuple[tuple[str, str], ...]

    def risks(self) -> Iterator[str]:
        """Say which answered changes the server's settings let it lose."""
        config = dict(self.config)
        if config.get("appendonly") == "no" and config.get("save"):
            yield _("all unsynced changes since the last snapshot (appendonly no)")
        elif config.get("appendonly") == "no":
            yield _("all unsynced changes (appendonly no, and no snapshots)")
        elif config.get("appendfsync") == "no":
            yield _("about 30 s of unsynced changes if the machine stops (appendfsync no)")
        elif config.get("no-appendfsync-on-rewrite") == "yes":
            yield _(
                "about 30 s of unsynced changes if the machine stops while Redis saves "
                "(no-appendfsync-on-rewrite yes)"
            )
        if config.get("appendonly") == "yes" and config.get("appendfsync") == "everysec":
            yield _("up to 2 s of unsynced changes (appendfsync everysec)")
        if self.eviction and self.eviction.startswith("allkeys-"):
            yield _("any unsynced change when memory is full (%s)") % self.eviction

    @property
    def doubt(self) -> str | None:
        """Say what is known of a server that hides its settings. Its provider chooses those."""
        if dict(self.config).keys() >= {"appendonly", "appendfsync"}:
            return None
        if self.has_aof is False:
            return _("all unsynced changes, unless a replica takes over (no append-only file)")
        return _("unknown (Redis forbids CONFIG GET)")


def setups() -> list[Setup]:
    """Give each different setup among the servers that hold shards."""
    return list(dict.fromkeys(map(_setup, shards())))


def report(shard: Shard, *sections: str) -> dict[str, str]:
    """Give the fields of INFO, or none if it is forbidden."""
    lines = (_ask(("INFO", *sections), shard) or "").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def _setup(shard: Shard) -> Setup:
    info = report(shard)
    pairs = _ask(("CONFIG", "GET", *_SETTINGS), shard) or []
    config = dict(zip(pairs[::2], pairs[1::2], strict=True))
    return Setup(
        version=info.get("redis_version"),
        eviction=info.get("maxmemory_policy", config.get("maxmemory-policy")),
        maxmemory=int(info.get("maxmemory") or config.get("maxmemory") or 0),
        has_aof=info["aof_enabled"] == "1" if "aof_enabled" in info else None,
        config=tuple(sorted(config.items())),
    )


def _ask(command: Command, shard: Shard) -> Any:
    """Give the reply, or None if the command is renamed or denied."""
    from redis.exceptions import NoPermissionError, ResponseError  # An extra.

    try:
        return send(command, near=shard.meta, probe=True)
    except ResponseError:
        return None
    except RedisUnavailable as error:
        if isinstance(error.__cause__, NoPermissionError):
            return None
        raise
