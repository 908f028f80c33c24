"""Telling a store that is down from a fault of ours."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

from django.db import InterfaceError, InternalError, OperationalError, connection
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, override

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
TEXTS = {
    "not_migrated": gettext_noop(
        "%(database)s's tables are older than this code. Run `migrate`: %(cause)s"
    ),
    "mysql_read_only": gettext_noop(
        "%(database)s is read-only, so nothing can be stored: %(cause)s"
    ),
    "query_too_slow": gettext_noop("A query took too long: %(cause)s"),
    "redis_read_only": gettext_noop(
        "Redis is a replica, and takes no writes. Its address must lead to the primary."
    ),
    "redis_is_cluster": gettext_noop("Redis is in cluster mode, so its URL must look like %(url)s"),
    "redis_silent": gettext_noop("Redis is unavailable: it did not answer a moment ago."),
    "database_unavailable": gettext_noop("%(database)s is unavailable: %(cause)s"),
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
            return _(TEXTS["redis_read_only"])
        case RedisIsCluster():
            return _(TEXTS["redis_is_cluster"]) % {"url": error.right_url}
        case RedisUnavailable() if not isinstance(error, NoRedis):
            text = TEXTS["database_unavailable" if error.__cause__ else "redis_silent"]
            return _(text) % {"database": "Redis", "cause": error.__cause__}
        case DatabaseUnavailable() if error.__cause__:
            return describe(error.__cause__)
        case Unavailable():
            return str(error)
    return _(TEXTS[code_of(error)]) % {"database": sql.name, "cause": " ".join(str(error).split())}


def log_refusal(error: BaseException) -> None:
    """Log why a request gets a 503. Each process logs each kind once in LOG_PAUSE seconds."""
    code, now = code_of(error), monotonic()
    if now >= _quiet_until.get(code, -inf):
        _quiet_until[code] = now + LOG_PAUSE
        with override(None):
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
