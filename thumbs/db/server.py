"""How the MySQL server is set up."""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

READ_ONLY = "SELECT @@read_only, @@innodb_read_only"
_SYNCS_TWICE = 3  # MariaDB's value for a commit that needs no binary log to last.


def says_read_only(row: tuple[object, ...]) -> bool:
    """Read the answer to READ_ONLY."""
    return not set(row) <= {0, "OFF"}


def is_read_only() -> bool:
    return says_read_only(_row(READ_ONLY))


def risks() -> Iterator[str]:
    """Say which committed changes a crash can lose."""
    flush, has_binlog, sync_binlog = _row(
        "SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog"
    )
    if flush not in {1, _SYNCS_TWICE}:
        cause = f"innodb_flush_log_at_trx_commit={flush}"
    elif has_binlog and sync_binlog != 1 and flush != _SYNCS_TWICE:
        cause = f"sync_binlog={sync_binlog}"
    else:
        return
    yield _("the last synced changes if MySQL or its machine crashes (%s)") % cause


def _row(query: str) -> tuple[Any, ...]:
    with connection.cursor() as cursor:
        cursor.execute(query)
        row: tuple[Any, ...] = cursor.fetchone()
    return row
