"""The locks of direct mode. Their rows also say whether the database is in that mode.

A write locks its item's latch, so writes to one item take turns. Changing the mode locks them all,
so no direct write is under way once Redis has the database.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import Any
from zlib import crc32

from django.db import DEFAULT_DB_ALIAS

from thumbs.db.dialect import sql
from thumbs.models import Latch, SyncCursor
from thumbs.values.items import Item

NUMBER = 32


def hold(items: Collection[Item] | None = None) -> bool:
    """Lock the items' latches, or all, until the transaction ends. Tell whether they are direct."""
    numbers = range(NUMBER) if items is None else {crc32(item.encode()) % NUMBER for item in items}
    listed = ", ".join(map(str, numbers))
    while True:
        sql.lock_for_writing(Latch)
        found = sql.select(
            f"SELECT direct FROM {sql.table(Latch)} WHERE number IN ({listed})"
            f" ORDER BY number {sql.FOR_UPDATE}"
        )
        if len(found) == len(numbers):
            return all(direct for (direct,) in found)
        _create()


def set_mode(*, direct: bool) -> None:
    """Call it in a transaction."""
    hold()
    Latch.objects.exclude(direct=direct).update(direct=direct)


def are_direct() -> bool:
    """Tell whether a direct write may have been made since Redis last had the database."""
    return Latch.objects.filter(direct=True).exists()


def redis_in_use() -> bool:
    return bool(sql.select(f"SELECT 1 FROM {sql.table(SyncCursor)} WHERE slice_id <> '' LIMIT 1"))


def create_after_migrate(*, using: str, apps: Any = None, **_: Any) -> None:
    """Spare the first writes a race for it. `flush` sends no `apps`."""
    if apps and using == DEFAULT_DB_ALIAS:
        with suppress(LookupError):  # Migrated to a state without the table.
            apps.get_model("thumbs", "Latch")
            _create()


def _create() -> None:
    direct = not redis_in_use()
    latches = [Latch(number, direct) for number in range(NUMBER)]
    Latch.objects.bulk_create(latches, ignore_conflicts=True)
