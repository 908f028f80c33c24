"""Direct mode: the same operations with no Redis, on the stored state alone."""

from collections.abc import Sequence
from random import random

from django.db import transaction
from django.utils import timezone

from thumbs.access import admission
from thumbs.access.callers import VERIFIED
from thumbs.cache.operations import Operation, hear_admissions
from thumbs.cache.reading import Read, read_stored
from thumbs.cache.verifying import verify
from thumbs.cache.viewing import View, count_directly
from thumbs.cache.writing import Write
from thumbs.db import details, latches, shared_settings, stored
from thumbs.db.locks import retrying_conflicts
from thumbs.db.outages import put_off
from thumbs.db.testing import in_isolated_tests
from thumbs.errors import ItemNotFound, NoRedis, RedisInUse
from thumbs.events import outbox
from thumbs.redis.keys import shards
from thumbs.sync import apply, boards, durability
from thumbs.sync.direct import import_is_expected
from thumbs.sync.lookups import look_up
from thumbs.sync.plans import plan_for
from thumbs.values.items import Pair
from thumbs.values.people import differ
from thumbs.values.records import LIKE, UNLIKE, Record
from thumbs.values.rules import UNLISTED
from thumbs.values.tallies import Tally
from thumbs.values.times import to_stamp

RANK_EVERY = 200  # Writes, on average. A counter would never get there in short-lived processes.


def perform(operations: Sequence[Operation]) -> None:
    """Bring each operation to its end, in the caller's transaction if there is one."""
    _admit([each for each in operations if not each.done])
    if writes := [each for each in operations if isinstance(each, Write) and not each.done]:
        if not in_isolated_tests():  # Whose database may well be set up for speed.
            durability.require()
        _write(writes)
    for each in operations:
        if isinstance(each, View) and not each.done:
            count_directly(each)
    if reads := [each for each in operations if isinstance(each, Read) and not each.done]:
        for read in reads:
            read.give_up(NoRedis())
        read_stored(reads, live=not latches.redis_in_use())


def _admit(operations: Sequence[Operation]) -> None:
    verify([each for each in operations if each.caller.proof is not VERIFIED], remember=False)
    limited = [each for each in operations if each.caller.limited and not each.done]
    verdicts = admission.admit_many([(e.caller.person, (), e.caller.limits()) for e in limited])
    hear_admissions((each, *verdict) for each, verdict in zip(limited, verdicts, strict=True))


def _write(writes: Sequence[Write]) -> None:
    items, users = {each.item for each in writes}, {each.caller.person.id for each in writes}
    rank_later = not in_isolated_tests()  # Which may count their queries.

    def attempt() -> None:
        with transaction.atomic(), shared_settings.read_once():
            if not latches.hold(items, users):
                raise RedisInUse
            _store([write for write in writes if not write.done], rank_later=rank_later)

    retrying_conflicts(attempt)
    for write in writes:
        write.done = True
    if rank_later and random() * RANK_EVERY < len(writes):
        transaction.on_commit(_rank, robust=True)


def _rank() -> None:
    with put_off("The rankings' upkeep"):
        boards.catch_up()


def _store(writes: Sequence[Write], *, rank_later: bool) -> None:
    """Work out each write's outcome, and store the final state of each pair as the sync would."""
    known = look_up([Record(write.item, write.caller.person.id) for write in writes])
    held = {pair: row.reaction for pair, row in known.rows.items()}
    counts, now = {item: Tally(n) for item, n in known.counts.items()}, to_stamp(timezone.now())
    counts |= stored.tallies({write.item for write in writes if write.palette})
    rules = details.rules(counts)
    records: dict[Pair, Record] = {}
    for write in writes:
        (user, fingerprint), item, outcome = write.caller.person, write.item, write.outcome
        if user not in known.people or differ(known.people[user], fingerprint):
            write.disown()
        elif item not in counts:
            write.fail(ItemNotFound())
        elif outcome.liked and item in rules and (refusal := rules[item].refusal(write.actor)):
            write.fail(refusal)
        else:
            write.hidden |= item in rules and rules[item].state == UNLISTED
            before, after = held.pop((item, user), None), write.reaction if outcome.liked else None
            if after is not None:
                held[item, user] = after
            outcome.changed = before != after
            outcome.count, write.others = counts[item] = counts[item].moved(before, after)
            if outcome.changed or (not outcome.liked and import_is_expected()):
                records[item, user] = Record(
                    item, user, LIKE if outcome.liked else UNLIKE, now, reaction=write.reaction
                )
    if records:
        plan = plan_for(shards()[0], list(records.values()), known)
        outbox.record(apply.carry_out(plan, rank_later=rank_later).changes)
