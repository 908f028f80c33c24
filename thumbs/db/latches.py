"""The locks of direct mode. Each lasts until its transaction ends.

A write first locks its item. That lock is the item's own row, so a host that saves the row, before
or after, takes no lock in another order. An item with no row has a latch for that.

Then the write shares its user's latch, which only that user's deletion takes for itself. These
latches also say whether the database is in direct mode. Changing the mode locks them all, so no
direct write is under way once Redis has the database.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model

from thumbs.db import stored
from thumbs.db.dialect import sql
from thumbs.models import Latch, SyncCursor
from thumbs.registry import ItemType
from thumbs.values.ids import PrimaryKey
from thumbs.values.items import Item

_NOBODY, _OF_USERS, _OF_ITEMS = 0, range(1, 256), range(256, 2**15)
_OF_MODE = range(_OF_USERS.stop)
_NUMBERS = sql.rows(number=sql.NUMBER)


def hold(items: Collection[Item] | None = None, users: Iterable[str] = ()) -> bool:
    """Lock the items for the users' writes, or else shut out every write.

    Tell whether the database is in direct mode.
    """
    if items is None:
        return _lock(_OF_MODE, sql.FOR_UPDATE)
    lock_items(items)
    return _lock({_number(user, _OF_USERS) for user in users} or {_NOBODY}, sql.FOR_SHARE)


def shut_out(user: str) -> None:
    """Wait for the user's writes, and let no other begin."""
    _lock({_number(user, _OF_USERS)}, sql.FOR_UPDATE)


def lock_items(items: Collection[Item], *, wait: bool = True) -> set[Item]:
    """Lock items, in an order that all callers share. Give those that were not waited for."""
    if not sql.FOR_UPDATE:  # `hold` locks the whole database.
        return set()
    busy, rowless = set(), set(items)
    for item_type, ids in sorted(stored.by_type(items).items(), key=lambda each: each[0].name):
        if (key := item_type.key) and (key.model._meta.managed or item_type.mirrors):
            found, skipped = _lock_rows(item_type, key, ids, wait=wait)
            rowless -= found
            busy |= skipped
    latches = {item: _number(item, _OF_ITEMS) for item in rowless}
    numbers = set(latches.values())
    if numbers and not wait:
        free = _select(numbers, sql.FOR_UPDATE + sql.SKIP_LOCKED)
        numbers -= _select(numbers, "").keys() - free.keys()
    made = sql.upsert(_NUMBERS, Latch, ["number"], {"direct": "FALSE"}, add=False)
    sql.run(made, [(number,) for number in sorted(numbers)])
    return busy | {item for item, number in latches.items() if number not in numbers}


def _lock_rows(
    item_type: ItemType, key: PrimaryKey, ids: list[str], *, wait: bool
) -> tuple[set[Item], set[Item]]:
    """Give the items that have a row, and those of them that were not waited for."""
    ids.sort(key=lambda each: (len(each), each))  # Numbers as `delete()` orders them.
    source, values = stored.item_rows(item_type, ids)
    table = _first_saved(key.model)
    joined = sql.join(table, "m", sql.same_key(key, table), sql.primary(table))

    def select(lock: str) -> set[Item]:
        query = f"SELECT j.n FROM {source} {joined} {lock}"
        return {Item.of(item_type.name, ids[n - 1]) for (n,) in sql.run(query, values)}

    locked = select(sql.AS_UPDATE_OF_M + ("" if wait else sql.SKIP_LOCKED))
    found = locked if wait or len(locked) == len(ids) else select("")
    return found, found - locked


def _first_saved(model: type[Model]) -> type[Model]:
    """Give the farthest parent with the same key. `save()` begins with its row."""
    key: Any = model._meta.pk
    while key.is_relation and key.remote_field.parent_link:
        key = key.target_field
    first: type[Model] = key.model
    return first


def _number(name: str, among: Sequence[int]) -> int:
    return among[crc32(name.encode()) % len(among)]


def _lock(numbers: Collection[int], lock: str) -> bool:
    while len(found := _select(numbers, lock)) < len(numbers):
        _create()
    return all(found.values())


def _select(numbers: Collection[int], lock: str) -> dict[int, bool]:
    sql.lock_for_writing(Latch)
    listed = ", ".join(map(str, numbers))
    latches = f"{sql.indexed(Latch, 'l', 'PRIMARY')} WHERE number IN ({listed})"
    return dict(sql.select(f"SELECT number, direct FROM {latches} ORDER BY number {lock}"))


def set_mode(*, direct: bool) -> None:
    """Call it in a transaction."""
    hold()
    Latch.objects.filter(number__lt=_OF_MODE.stop).exclude(direct=direct).update(direct=direct)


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
    values = {"number": "j.number", "direct": "FALSE" if redis_in_use() else "TRUE"}
    sql.run(sql.insert_new(_NUMBERS, Latch, values), [(number,) for number in _OF_MODE])
