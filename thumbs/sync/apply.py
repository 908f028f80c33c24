"""Storing one chunk of a slice. Applying the same chunk again changes nothing."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import DatabaseError, DataError, IntegrityError, transaction

from thumbs.db import sql, stored
from thumbs.models import DeadLetter, Thumb
from thumbs.sync import counts
from thumbs.values.ids import ID_PATTERN, TYPE_PATTERN
from thumbs.values.items import Item
from thumbs.values.records import IMPORT, LIKE, UNLIKE, Record

logger = logging.getLogger(__name__)

# A trigger's SIGNAL, a value out of range, and a CHECK constraint on MySQL and on MariaDB.
_REJECTIONS = frozenset({1644, 1690, 3819, 4025})
_is_item = re.compile(f"{TYPE_PATTERN}:{ID_PATTERN}").fullmatch


class MalformedRecord(ValueError):
    pass


@dataclass
class Applied:
    # The records that inserted or deleted a row. Imports and new times are not among them.
    changes: list[Record] = field(default_factory=list)
    verbatim: bool = True


def apply(records: Sequence[Record], *, floor: int) -> Applied:
    """Store the records, setting aside as dead letters those that never can be."""
    try:
        with transaction.atomic():
            return _store(records, floor)
    except (MalformedRecord, DatabaseError) as error:
        if not _is_permanent(error):
            raise
        cause = f"{type(error).__name__}: {error}"
    if len(records) == 1:
        record = records[0]
        logger.error("Dead letter for item %r and user %r: %s", record.item, record.user, cause)
        DeadLetter.objects.create(record=f"{record.member} {record.score}", cause=cause)
        return Applied(verbatim=False)
    half = len(records) // 2
    first, second = apply(records[:half], floor=floor), apply(records[half:], floor=floor)
    return Applied(first.changes + second.changes, verbatim=False)


def _is_permanent(error: Exception) -> bool:
    return isinstance(error, MalformedRecord | DataError | IntegrityError) or (
        bool(error.args) and error.args[0] in _REJECTIONS
    )


def _store(records: Sequence[Record], floor: int) -> Applied:
    fresh = [record for record in records if record.stamp > floor] if floor else records
    items = {record.item for record in fresh}
    if not all(map(_is_item, items)):
        raise MalformedRecord("The record names no item.")
    existing = stored.counts(items)
    to_recount = [each.item for each in fresh if not each.user and each.item in existing]
    pairs = [record for record in fresh if record.user]
    absent_users = stored.absent_users({record.user for record in pairs})
    rows = stored.rows([record[:2] for record in pairs])

    applied = Applied(verbatim=len(pairs) == len(records))
    inserts: list[tuple[Item, str, int]] = []
    deletes: list[tuple[int]] = []
    deltas: list[counts.Delta] = []
    for record in pairs:
        item, user, kind, time, _ = record
        row = rows.get((item, user))
        stored_ms = row.liked_ms if row else None
        gone = item not in existing or user in absent_users
        if gone or kind == UNLIKE:
            wanted_ms = None
            applied.verbatim &= not gone
        elif kind == LIKE or (kind == IMPORT and not row):
            wanted_ms = time // 1000
        else:
            wanted_ms, applied.verbatim = stored_ms, False

        if wanted_ms == stored_ms:
            continue
        if row:  # A new time replaces the row, as it moves in every index and perhaps in days.
            deletes.append((row.pk,))
            deltas.append((item, row.liked_ms, -1))
        if wanted_ms is not None:
            inserts.append((item, user, wanted_ms))
            deltas.append((item, wanted_ms, 1))
        if wanted_ms is None or (not row and kind == LIKE):
            applied.changes.append(Record(item, user) if gone else record)

    _delete(deletes)
    _insert(inserts)
    counts.add(deltas)
    counts.recount(to_recount)
    return applied


def _delete(keys: list[tuple[int]]) -> None:
    sql.run(
        f"DELETE t FROM {sql.rows(pk='BIGINT')} STRAIGHT_JOIN {sql.table(Thumb)} t ON t.id = j.pk",
        keys,
    )


def _insert(likes: list[tuple[Item, str, int]]) -> None:
    sql.run(
        f"""
        INSERT INTO {sql.table(Thumb)} (item_type, item_id, user_id, liked_at)
        SELECT j.item_type, j.item_id, j.user_id, {sql.from_ms("j.liked_ms")}
        FROM {sql.rows(**sql.pair_columns(), liked_ms="BIGINT")}
        """,
        stored.pair_values(likes),
    )
