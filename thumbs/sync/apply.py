"""Storing one chunk of a slice. Applying the same chunk again changes nothing."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import DatabaseError, DataError, IntegrityError, transaction

from thumbs.db import sql, stored
from thumbs.models import DeadLetter, Thumb
from thumbs.redis.slices import FIRST_STAMP, REFRESH, Record
from thumbs.sync import counts
from thumbs.values.ids import ID_PATTERN, TYPE_PATTERN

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
        item, user, score = records[0]
        logger.error("Dead letter for item %r and user %r: %s", item, user, cause)
        DeadLetter.objects.create(record=f"{item}:{user} {score}", cause=cause)
        return Applied(verbatim=False)
    half = len(records) // 2
    first, second = apply(records[:half], floor=floor), apply(records[half:], floor=floor)
    return Applied(first.changes + second.changes, verbatim=False)


def _is_permanent(error: Exception) -> bool:
    return isinstance(error, MalformedRecord | DataError | IntegrityError) or (
        bool(error.args) and error.args[0] in _REJECTIONS
    )


def _store(records: Sequence[Record], floor: int) -> Applied:
    fresh = [record for record in records if abs(record[2]) > floor] if floor else records
    items = {item for item, _, _ in fresh}
    if not all(map(_is_item, items)):
        raise MalformedRecord("The record names no item.")
    existing = stored.counts(items)
    to_recount = [item for item, user, _ in fresh if not user and item in existing]
    pairs = [record for record in fresh if record[1]]
    absent_users = stored.absent_users({user for _, user, _ in pairs})
    rows = stored.rows(pairs)

    applied = Applied(verbatim=len(pairs) == len(records))
    inserts: list[Record] = []
    deletes: list[tuple[int]] = []
    deltas: list[counts.Delta] = []
    for item, user, score in pairs:
        row = rows.get((item, user))
        stored_ms = row.liked_ms if row else None
        gone = item not in existing or user in absent_users
        if gone or score < 0:
            wanted_ms = None
            applied.verbatim &= not gone
        elif score >= FIRST_STAMP:
            wanted_ms = score // 1000
        elif score == REFRESH or row:
            wanted_ms, applied.verbatim = stored_ms, False
        else:
            wanted_ms = score  # An import.

        if wanted_ms == stored_ms:
            continue
        if row:  # A new time replaces the row, as it moves in every index and perhaps in days.
            deletes.append((row.pk,))
            deltas.append((item, row.liked_ms, -1))
        if wanted_ms is not None:
            inserts.append((item, user, wanted_ms))
            deltas.append((item, wanted_ms, 1))
        if wanted_ms is None or (not row and score >= FIRST_STAMP):
            applied.changes.append((item, user, REFRESH if gone else score))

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


def _insert(likes: list[Record]) -> None:
    sql.run(
        f"""
        INSERT INTO {sql.table(Thumb)} (item_type, item_id, user_id, liked_at)
        SELECT j.item_type, j.item_id, j.user_id, {sql.from_ms("j.liked_ms")}
        FROM {sql.rows(**sql.pair_columns(), liked_ms="BIGINT")}
        """,
        stored.pair_values(likes),
    )
