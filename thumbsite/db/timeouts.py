"""How long each kind of process waits for the database. Call one of these once Django is set up."""

from django.conf import settings
from django.db import connection

WEB = 3  # No request has a reason to wait longer.
WORKER = 60  # A machine that vanishes must not hold a worker's slot for an hour.
BEAT = 15  # A database that hangs must not hold back the mail that says so.
_HEAD_START = 0.5  # So that the server ends a slow statement before the client gives up on it.


def for_web() -> None:
    seconds = settings.DATABASE_TIMEOUT or WEB
    _limit(seconds, statement_timeout=seconds - _HEAD_START)


def for_worker() -> None:
    _limit(settings.DATABASE_TIMEOUT or WORKER)


def for_beat() -> None:
    _limit(BEAT)


def _limit(seconds: int, **options: float) -> None:
    """Every thread's connection shares these options, and reads them as it connects."""
    if connection.vendor == "sqlite":  # There is no server to wait for.
        return
    connection.close()
    connection.settings_dict["OPTIONS"].update(options, read_timeout=seconds)
