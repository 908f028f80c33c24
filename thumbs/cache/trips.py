"""Taking operations through the cache together: a script call, and a load when it misses.

`try_warm` needs nothing but Redis, so a server can keep it apart from `finish`, which may wait
for the database. One operation's refusal, miss or error is no other's.
"""

from collections.abc import Sequence
from operator import attrgetter
from time import sleep

from django.db import connection

from thumbs.access import admission, callers
from thumbs.access.callers import DOUBTED, HINTED, UNKNOWN, VERIFIED
from thumbs.cache import TRIES, direct, reading, viewing, writing
from thumbs.cache.loading import load
from thumbs.cache.operations import Operation, hear_admissions
from thumbs.cache.reading import Read
from thumbs.cache.verifying import verify
from thumbs.cache.viewing import View
from thumbs.cache.writing import Write
from thumbs.conf import conf
from thumbs.db import stored
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import NotFound, Rebuilding, RedisUnavailable, Refused, Unavailable
from thumbs.redis import entries, slices
from thumbs.redis.client.script import Command
from thumbs.redis.keys import by_shard, shards
from thumbs.redis.state import MAX_WRITES
from thumbs.sync.loop import Loop
from thumbs.sync.runs import open_shard
from thumbs.values.people import differ

# Opening a new shard closes it for a few milliseconds, which a request can sit out.
_BRIEF_CLOSURE_MS = 500
_TURNS_TO_SYNC = 4  # Enough for two small slices.


def perform(operations: Sequence[Operation]) -> None:
    """Bring each operation to its end. At most MAX_WRITES may write to one shard."""
    finish(try_warm(operations))


def perform_in_bulk(writes: Sequence[Write]) -> None:
    """Make any number of bulk writes in order. Raise any error but a single write's refusal."""
    queues = by_shard(writes, attrgetter("item"))
    for start in range(0, max(map(len, queues.values()), default=0), MAX_WRITES):
        some = [write for queue in queues.values() for write in queue[start : start + MAX_WRITES]]
        perform(some)
        for write in some:
            if write.error and not isinstance(write.error, NotFound | Refused):
                raise write.error


def try_warm(operations: Sequence[Operation], fills: Sequence[Command] = ()) -> list[Operation]:
    """Do what Redis alone can. Give the operations that are not done."""
    if conf().direct:
        return [each for each in operations if not each.done]
    try:
        ready = _identify([each for each in operations if not each.done])
        if writes := [each for each in ready if isinstance(each, Write)]:
            writing.attempt(writes, fills)
            fills = ()
        if views := [each for each in ready if isinstance(each, View)]:
            viewing.attempt(views, fills)
            fills = ()
        if reads := [each for each in ready if isinstance(each, Read)]:
            reading.attempt(reads, fills)
    except Unavailable as error:
        _fail(operations, error)
    return [each for each in operations if not each.done]


def finish(operations: Sequence[Operation]) -> None:
    """Do the rest of what `try_warm` gave back."""
    try:
        if conf().direct:
            direct.perform(operations)
            return
        for attempt in range(TRIES):
            if not operations:
                return
            operations = try_warm(operations, _mend(operations, attempt))
        for each in operations:
            each.give_up(Unavailable())
        _mend([each for each in operations if not each.done], TRIES)
    except (Unavailable, *DATABASE_OUTAGES) as error:
        _fail(operations, error)


def _fail(operations: Sequence[Operation], error: Exception) -> None:
    for each in operations:
        if not each.done:
            each.fail(error)


def _identify(operations: list[Operation]) -> list[Operation]:
    """Give the operations that are ready for their script.

    With one shard, that script checks tickets and limits itself. With more, they go first.
    """
    if unknown := [each.caller for each in operations if each.caller.proof is UNKNOWN]:
        callers.recall(unknown)
    apart = len(shards()) > 1
    if ahead := [
        each
        for each in operations
        if (apart or each.empty)
        and (
            each.caller.proof is HINTED
            or (each.caller.limited and each.caller.proof is not DOUBTED)
        )
    ]:
        requests = [(e.caller.person, e.caller.tickets(), e.caller.limits()) for e in ahead]
        verdicts = zip(ahead, admission.admit_many(requests), strict=True)
        hear_admissions((each, *verdict) for each, verdict in verdicts)
    return [each for each in operations if not each.done and each.caller.proof is not DOUBTED]


def _mend(operations: Sequence[Operation], attempt: int) -> list[Command]:
    """See to what the operations need. Give the commands to send ahead of their next try."""
    _verify(operations)
    fills = []
    try:
        _open_shards(operations, attempt)
        _settle_disputes([each for each in operations if each.disputed and not each.done])
        fills = load(miss for each in operations if not each.done for miss in each.misses)
        fills += viewing.load([each for each in operations if not each.done])
    except RedisUnavailable as error:
        for each in operations:
            if not each.done:
                each.give_up(error)
        _verify(operations)
    for each in operations:
        each.loads, each.misses, each.hindrances, each.disputed = each.misses, (), (), ()
    if offline := [e for e in operations if isinstance(e, Read) and e.offline and not e.done]:
        reading.read_stored(offline)
    return fills


def _verify(operations: Sequence[Operation]) -> None:
    """A read from MySQL goes by the user's key alone, so Redis's word is not enough for it."""
    doubted = [
        each
        for each in operations
        if not each.done
        and (each.caller.proof is DOUBTED or (each.offline and each.caller.proof is not VERIFIED))
    ]
    verify(doubted)


def _open_shards(operations: Sequence[Operation], attempt: int) -> None:
    hindrances = {shard: reply for each in operations for shard, reply in each.hindrances}
    for shard, reply in hindrances.items():
        if reply[0] == "new":
            open_shard(shard)
        elif reply[0] == "clock":
            slices.backlogs([shard])
        elif reply[1] < _BRIEF_CLOSURE_MS:
            sleep(0.002 * 2**attempt)
        else:
            _fail([each for each in operations if shard in dict(each.hindrances)], Rebuilding())


def _settle_disputes(operations: Sequence[Operation]) -> None:
    """Refuse a caller who is gone. If the caller is right, drop the cached set that is not."""
    present = stored.people({each.caller.person.id for each in operations})
    for each in operations:
        user, fingerprint = each.caller.person
        if user not in present or differ(present[user], fingerprint):
            each.disown()
            continue
        for shard in each.disputed:
            # A set with unsynced changes must wait for the sync, which makes them dead letters.
            if not entries.drop_if_clean(shard, user) and not connection.in_atomic_block:
                loop = Loop(shard)
                for _ in range(_TURNS_TO_SYNC):
                    loop.turn()
                if slices.backlogs([shard])[0].closed:  # The turns found that a heal was due.
                    loop.drain()
