"""Storing one chunk of a slice. Applying the same chunk again changes nothing."""

import logging
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import DatabaseError, DataError, IntegrityError, transaction

from thumbs.db import likes, unlikes
from thumbs.db.dialect import sql
from thumbs.models import DeadLetter
from thumbs.redis.keys import Shard
from thumbs.sync import counts, deletions, moves
from thumbs.sync.lookups import Known, MalformedRecord, look_up
from thumbs.sync.strangers import strangers
from thumbs.values.items import Item
from thumbs.values.records import IMPORT, LIKE, UNLIKE, Record

logger = logging.getLogger(__name__)


@dataclass
class Applied:
    # Imports, and likes that only got a new time, are not among them.
    changes: list[Record] = field(default_factory=list)
    verbatim: bool = True
    people: Collection[str] = ()  # The users who were found to be those who made their records.


def apply(
    shard: Shard,
    records: Sequence[Record],
    *,
    floor: int,
    rank_later: bool = False,
    known: Known | None = None,
) -> Applied:
    """Store the records, setting aside as dead letters those that never can be."""
    fresh = [record for record in records if record.stamp > floor] if floor else records
    plain, moving = moves.split(fresh)
    try:
        with transaction.atomic():
            applied = store(shard, plain, known or look_up(plain), rank_later=rank_later)
            for moved in moves.spelt_out(moving):
                applied.changes += store(
                    shard, moved, look_up(moved), rank_later=rank_later
                ).changes
        applied.verbatim &= len(plain) == len(records)
        return applied
    except (MalformedRecord, DatabaseError) as error:
        if not _is_permanent(error):
            raise
        cause = f"{type(error).__name__}: {error}"
    if len(records) == 1:
        set_aside(records, cause)
        return Applied(verbatim=False)
    half = len(records) // 2
    first, second = (
        apply(shard, part, floor=floor, rank_later=rank_later)
        for part in (records[:half], records[half:])
    )
    return Applied(first.changes + second.changes, verbatim=False)


def set_aside(records: Sequence[Record], cause: str) -> None:
    if records:
        logger.error("%d dead letters, the first %r: %s", len(records), records[0].member, cause)
        DeadLetter.objects.bulk_create(
            DeadLetter(record=f"{r.member} {r.score} {r.reaction}".rstrip(), cause=cause)
            for r in records
        )


def _is_permanent(error: Exception) -> bool:
    refused = isinstance(error, MalformedRecord | DataError | IntegrityError)
    return refused or sql.fault(error) == "rejected"


def store(
    shard: Shard, records: Sequence[Record], known: Known, *, rank_later: bool = False
) -> Applied:
    """Call it under the lock that `known` was read under."""
    existing, present, rows = known
    to_recount = [each.item for each in records if not each.user and each.item in existing]
    pairs = _storable(shard, [record for record in records if record.user], existing, present)

    applied = Applied(verbatim=len(pairs) == len(records))
    applied.people = present.keys() & {record.user for record in pairs if record.stamp}
    inserts: list[tuple[Item, str, int, str]] = []
    deletes: list[int] = []
    deltas: list[counts.Delta] = []
    for record in pairs:
        item, user, kind, time, _, reaction, _ = record
        row = rows.get((item, user))
        gone = item not in existing or user not in present
        if gone or kind == UNLIKE:
            applied.verbatim &= not gone
            if row:
                applied.changes.append(
                    (Record(item, user) if gone else record)._replace(previous=row.reaction)
                )
        elif kind == LIKE or (kind == IMPORT and not row):
            ms, before = time // 1000, row.reaction if row else None
            if row and row[1:] == (ms, reaction):
                continue
            inserts.append((item, user, ms, reaction))
            deltas.append((item, ms, reaction, 1))
            if kind == LIKE and before != reaction:
                applied.changes.append(record._replace(previous=before) if row else record)
        else:
            applied.verbatim = False
            continue
        if row:  # A new time replaces the row, as it moves in every index and perhaps in days.
            deletes.append(row.pk)
            deltas.append((item, row.liked_ms, row.reaction, -1))

    unlikes.note(
        [r for r in pairs if r.kind == UNLIKE and r.item in existing and r.user in present]
    )
    likes.delete(deletes)
    likes.insert(inserts)
    counts.add(deltas, rank_later=rank_later)
    counts.recount(to_recount)
    return applied


def _storable(
    shard: Shard, records: list[Record], items: Container[Item], users: Mapping[str, str]
) -> list[Record]:
    """Leave out the records that must not touch a row, and set aside the likes that are lost."""
    acted = {record.user: users.get(record.user, "") for record in records if record.stamp}
    if others := strangers(shard, acted):
        foreign = {record for record in records if record.stamp and record.user in others}
        set_aside(sorted(foreign), "The user is gone, and their id is now another user's.")
        records = [record for record in records if record not in foreign]

    if lost := [
        r for r in records if r.kind == LIKE and (r.item not in items or r.user not in users)
    ]:
        deleted = deletions.on_purpose(lost)
        set_aside(
            [record for record in lost if deleted.isdisjoint(record[:2])],
            "The item or the user is gone from the database, though nobody deleted it here.",
        )

    if undone := unlikes.taken_back([record for record in records if record.kind == IMPORT]):
        return [record for record in records if record not in undone]
    return records
