"""Storing one chunk of a slice. Applying the same chunk again changes nothing."""

import logging
from collections.abc import Sequence

from django.db import DatabaseError, DataError, IntegrityError, transaction

from thumbs.db import likes, unlikes
from thumbs.db.dialect import sql
from thumbs.models import DeadLetter
from thumbs.redis.keys import Shard
from thumbs.sync import counts, moves
from thumbs.sync.lookups import MalformedRecord, look_up
from thumbs.sync.plans import Applied, Plan, plan_for
from thumbs.values.records import Record

logger = logging.getLogger(__name__)


def apply(
    shard: Shard,
    records: Sequence[Record],
    *,
    floor: int,
    rank_later: bool = False,
    plan: Plan | None = None,
) -> Applied:
    """Store the records, setting aside as dead letters those that never can be.

    A `plan` is of all the records, so none of them is a move.
    """
    fresh = [record for record in records if record.stamp > floor] if floor else records
    plain, moving = (fresh, []) if plan else moves.split(fresh)
    try:
        with transaction.atomic():
            plan = plan or plan_for(shard, plain, look_up(plain))
            applied = carry_out(plan, rank_later=rank_later)
            for moved in moves.spelt_out(moving):
                plan = plan_for(shard, moved, look_up(moved))
                applied.changes += carry_out(plan, rank_later=rank_later).changes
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


def carry_out(plan: Plan, *, rank_later: bool) -> Applied:
    """Call it while the plan's pairs are as it found them."""
    for cause, records in plan.dead.items():
        set_aside(records, cause)
    unlikes.note(plan.unlikes)
    likes.delete(plan.deletes)
    likes.insert(plan.inserts)
    counts.add(plan.deltas, rank_later=rank_later)
    counts.recount(plan.recounts)
    return plan.applied
