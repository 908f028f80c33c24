"""Telling a store that is down from a fault of ours."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from django.db import InterfaceError, InternalError, OperationalError, connection

from thumbs.db.dialect import sql
from thumbs.errors import (
    DatabaseUnavailable,
    NoRedis,
    RedisIsCluster,
    RedisReadOnly,
    RedisUnavailable,
    Unavailable,
)

logger = logging.getLogger(__name__)

# PostgreSQL's refusal to write, and its end of an idle transaction, are internal errors.
DATABASE_OUTAGES = (OperationalError, InterfaceError, InternalError)
OUTAGES = (Unavailable, *DATABASE_OUTAGES)
LOG_PAUSE = 10

_CODES: dict[object, str] = {
    "not_migrated": "not_migrated",
    "read_only": "mysql_read_only",  # On any database.
    "too_slow": "query_too_slow",
}
_TEXTS = {
    "not_migrated": f"{sql.name}'s tables are older than this code. Run `migrate`",
    "mysql_read_only": f"{sql.name} is read-only, so nothing can be stored",
    "query_too_slow": "A query took too long",
    "database_unavailable": f"{sql.name} is unavailable",
}

_quiet_until: dict[str, float] = {}


def code_of(error: BaseException) -> str:
    """Name the kind of an outage, more closely than the API does."""
    match error:
        case RedisReadOnly():
            return "redis_read_only"
        case RedisIsCluster():
            return "redis_is_cluster"
        case DatabaseUnavailable() if error.__cause__:
            return code_of(error.__cause__)
        case Unavailable():
            return error.code
    return _CODES.get(sql.fault(error), "database_unavailable")


def describe(error: BaseException) -> str:
    """Say in one line which store failed, and how. It may name hosts, so it is for operators."""
    match error:
        case RedisReadOnly():
            return "Redis is a replica, and takes no writes. Its address must lead to the primary."
        case RedisIsCluster():
            return f"Redis is in cluster mode, so its URL must look like {error.right_url}"
        case RedisUnavailable() if not isinstance(error, NoRedis):
            return f"Redis is unavailable: {error.__cause__ or 'it did not answer a moment ago.'}"
        case DatabaseUnavailable() if error.__cause__:
            return describe(error.__cause__)
        case Unavailable():
            return str(error)
    return f"{_TEXTS[code_of(error)]}: {' '.join(str(error).split())}"


def log_refusal(error: BaseException) -> None:
    """Log why a request gets a 503. Each process logs each kind once in LOG_PAUSE seconds."""
    code, now = code_of(error), monotonic()
    if now >= _quiet_until.get(code, -inf):
        _quiet_until[code] = now + LOG_PAUSE
        logger.warning("Answering 503 (%s). %s", code, describe(error))


@contextmanager
def put_off(work: str) -> Iterator[None]:
    """End periodic work with one log line if a store is down. Its next run makes up for it."""
    try:
        yield
    except OUTAGES as error:
        logger.warning("%s is put off. %s", work, describe(error))
        if code_of(error) == "mysql_read_only":
            connection.close()  # The address may lead to a new primary by now.
