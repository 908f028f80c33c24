"""Working out what storing some records will change. It only reads, so it can be done ahead."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field

from thumbs.db import likes, unlikes
from thumbs.redis.keys import Shard
from thumbs.sync import deletions
from thumbs.sync.counts import Delta
from thumbs.sync.lookups import Known
from thumbs.sync.strangers import strangers
from thumbs.values.items import Item
from thumbs.values.records import IMPORT, LIKE, UNLIKE, Record

_STRANGER = "The user is gone, and their id is now another user's."
_VANISHED = "The item or the user is gone from the database, though nobody deleted it here."


@dataclass
class Applied:
    # Imports, and likes that only got a new time, are not among them.
    changes: list[Record] = field(default_factory=list)
    verbatim: bool = True  # Whether each pair's row is just what its record says.
    people: Collection[str] = ()  # The users who were found to be those who made their records.


@dataclass
class Plan:
    applied: Applied = field(default_factory=Applied)
    dead: dict[str, list[Record]] = field(default_factory=dict)  # By cause.
    unlikes: list[Record] = field(default_factory=list)
    deletes: list[int] = field(default_factory=list)
    inserts: list[tuple[object, ...]] = field(default_factory=list)
    deltas: list[Delta] = field(default_factory=list)
    recounts: list[Item] = field(default_factory=list)


def plan_for(shard: Shard, records: Sequence[Record], known: Known) -> Plan:
    items, users, rows, plan = known.counts, known.people, known.rows, Plan()
    plan.recounts = [each.item for each in records if not each.user and each.item in items]
    pairs = _storable(shard, [each for each in records if each.user], items, users, plan.dead)

    applied, new = plan.applied, []
    applied.verbatim = len(pairs) == len(records)
    applied.people = users.keys() & {record.user for record in pairs if record.stamp}
    for record in pairs:
        item, user, kind, time, _, reaction, _ = record
        row = rows.get((item, user))
        gone = item not in items or user not in users
        if gone or kind == UNLIKE:
            if gone:
                applied.verbatim = False
            else:
                plan.unlikes.append(record)
            if row:
                applied.changes.append(
                    (Record(item, user) if gone else record)._replace(previous=row.reaction)
                )
        elif kind == LIKE or (kind == IMPORT and not row):
            ms, before = time // 1000, row.reaction if row else None
            if row and row[1:] == (ms, reaction):
                continue
            new.append((item, user, ms, reaction))
            plan.deltas.append((item, ms, reaction, 1))
            if kind == LIKE and before != reaction:
                applied.changes.append(record._replace(previous=before) if row else record)
        else:
            applied.verbatim = False
            continue
        if row:  # A new time replaces the row, as it moves in every index and perhaps in days.
            plan.deletes.append(row.pk)
            plan.deltas.append((item, row.liked_ms, row.reaction, -1))
    plan.inserts = likes.new_rows(new)
    return plan


def _storable(
    shard: Shard,
    records: list[Record],
    items: Container[Item],
    users: Mapping[str, str],
    dead: dict[str, list[Record]],
) -> list[Record]:
    """Leave out the records that must not touch a row, and put the lost likes in `dead`."""
    acted = {record.user: users.get(record.user, "") for record in records if record.stamp}
    if others := strangers(shard, acted):
        foreign = {record for record in records if record.stamp and record.user in others}
        dead[_STRANGER] = sorted(foreign)
        records = [record for record in records if record not in foreign]

    if lost := [
        r for r in records if r.kind == LIKE and (r.item not in items or r.user not in users)
    ]:
        deleted = deletions.on_purpose(lost)
        dead[_VANISHED] = [record for record in lost if deleted.isdisjoint(record[:2])]

    if undone := unlikes.taken_back([record for record in records if record.kind == IMPORT]):
        return [record for record in records if record not in undone]
    return records
