"""Telling a store that is down from a fault of ours."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError
from MySQLdb.constants.ER import BAD_FIELD_ERROR

from thumbs.errors import RedisUnavailable, Unavailable

logger = logging.getLogger(__name__)

MYSQL_OUTAGES = (OperationalError, InterfaceError)
OUTAGES = (Unavailable, *MYSQL_OUTAGES)


def describe(error: BaseException) -> str:
    """Say in one line which store failed, and how."""
    if isinstance(error, RedisUnavailable):
        return f"Redis is unavailable: {error.__cause__ or 'it did not answer a moment ago.'}"
    if isinstance(error, Unavailable):
        return str(error)
    if error.args and error.args[0] == BAD_FIELD_ERROR:
        return f"MySQL's tables are older than this code. Run `migrate`: {error}"
    return f"MySQL is unavailable: {error}"


@contextmanager
def put_off(work: str) -> Iterator[None]:
    """End periodic work with one log line if a store is down. Its next run makes up for it."""
    try:
        yield
    except OUTAGES as error:
        logger.warning("%s is put off. %s", work, describe(error))
