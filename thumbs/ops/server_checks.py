"""System checks that ask the servers. `serve` runs them, and so does `check --deploy`."""

from collections.abc import Iterator
from typing import Any

from django.core import checks
from django.core.checks import CheckMessage, Error
from django.db import ProgrammingError

from thumbs.checks import check_cache, check_values
from thumbs.conf import conf
from thumbs.db import latches
from thumbs.db.dialect import sql
from thumbs.db.outages import DATABASE_OUTAGES, describe
from thumbs.errors import (
    ForeignRedis,
    RedisInUse,
    RedisIsCluster,
    Unavailable,
    UnsafeStore,
    WrongShardCount,
)
from thumbs.redis import server
from thumbs.sync import durability
from thumbs.sync.cursors import check_shard_count

OLDEST_REDIS = 7


@checks.register("thumbs_servers", deploy=True)
def check_servers(**_: Any) -> list[CheckMessage]:
    if check_cache() or check_values():
        return []
    if conf().direct:
        window = checks.Info(f"Loss window: {durability.loss_window([])}.", id="thumbs.I031")
        return [*_unaccepted([]), window]
    try:
        setups = server.setups()
    except RedisIsCluster as error:
        return [Error(describe(error), id="thumbs.E036")]
    except ForeignRedis as error:
        return [Error(str(error), id="thumbs.E037")]
    except Unavailable as error:
        unchecked = checks.Warning(describe(error), hint="It was not checked.", id="thumbs.W030")
        return [unchecked, *_unaccepted([])]
    return [
        *(message for setup in setups for message in _bad_setup(setup)),
        *_unaccepted(setups),
        checks.Info(f"Loss window: {durability.loss_window(setups)}.", id="thumbs.I031"),
    ]


@checks.register("thumbs_servers", deploy=True)
def check_stored_layout(**_: Any) -> list[CheckMessage]:
    try:
        if conf().direct and latches.redis_in_use():
            return [Error(str(RedisInUse()), id="thumbs.E043")]
        check_shard_count()
    except WrongShardCount as error:
        return [Error(str(error), id="thumbs.E040")]
    except (ProgrammingError, *DATABASE_OUTAGES) as error:
        if sql.fault(error) != "not_migrated":
            return [checks.Warning(describe(error), hint="It was not checked.", id="thumbs.W041")]
        message = f"{sql.name} has no tables for thumbs yet."
        return [checks.Warning(message, hint="Run `migrate`.", id="thumbs.W042")]
    return []


def _unaccepted(setups: list[server.Setup]) -> Iterator[Error]:
    if not conf().accept_loss and (risks := durability.risks(setups)):
        yield Error(str(UnsafeStore(risks)), id="thumbs.E033")


def _bad_setup(setup: server.Setup) -> Iterator[CheckMessage]:
    if setup.version and int(setup.version.partition(".")[0]) < OLDEST_REDIS:
        message = f"Redis is version {setup.version}. The scripts need {OLDEST_REDIS} or later."
        yield Error(message, id="thumbs.E035")
    elif setup.eviction == "noeviction" and setup.maxmemory:
        message = "Redis runs with noeviction, so it will refuse likes when cached ones fill it."
        hint = "Set maxmemory-policy to volatile-lru."
        yield checks.Warning(message, hint=hint, id="thumbs.W034")
