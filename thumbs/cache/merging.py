"""Letting the concurrent requests of an event loop share their trips through the cache."""

from asyncio import Future, get_running_loop
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from time import monotonic

from django.db import connections

from thumbs import reactions
from thumbs.access.callers import DOUBTED
from thumbs.cache import trips
from thumbs.cache.lanes import Lane
from thumbs.cache.operations import Operation
from thumbs.cache.viewing import View
from thumbs.cache.writing import Write
from thumbs.db.outages import OUTAGES
from thumbs.errors import Overloaded
from thumbs.redis.client.connection import ownership
from thumbs.redis.state import MAX_WRITES
from thumbs.sync import durability

ROOM, DEADLINE = 4096, 5.0  # Of each queue: its length, and the longest wait in it.
READS_AT_ONCE = 50  # Of up to 100 items each.


class Merger:
    """Writes, reads and views each have warm threads, which need only Redis, and cold ones.

    So a slow database delays only the operations that need it, and a flood of reads no write.
    """

    def __init__(self) -> None:
        self._writes = self._lanes("writes", MAX_WRITES)
        self._reads = self._lanes("reads", READS_AT_ONCE)
        self._views = self._lanes("views", MAX_WRITES)
        self._latest: dict[Hashable, Future[None]] = {}  # The last write under way, by pair.
        self._awaited: dict[Operation, tuple[Future[None], Hashable]] = {}
        self._in_line = 0  # The writes that wait for an earlier one to their pair.

    def perform(self, operation: Operation) -> Future[None]:
        """Give a future that ends with the operation. Two writes to one pair keep their order."""
        future: Future[None] = get_running_loop().create_future()
        if operation.done:
            future.set_result(None)
            return future
        lanes, pair, earlier = self._reads, None, None
        if isinstance(operation, Write):
            lanes, pair = self._writes, (operation.item, operation.caller.name())
            earlier = self._latest.get(pair)
            if earlier and self._in_line >= ROOM:
                raise Overloaded
            self._latest[pair] = future
        elif isinstance(operation, View):
            lanes = self._views
        self._awaited[operation] = future, pair
        lane = lanes[operation.caller.proof is DOUBTED]
        if not earlier:
            lane.put(operation)
        else:
            self._in_line += 1
            earlier.add_done_callback(partial(self._take_turn, operation, lane, monotonic()))
        return future

    def _take_turn(
        self, operation: Operation, lane: Lane[Operation], since: float, _earlier: object
    ) -> None:
        self._in_line -= 1
        if monotonic() - since > DEADLINE:
            self._refuse(operation)
        else:
            lane.put(operation)

    def _lanes(self, kind: str, at_once: int) -> tuple[Lane[Operation], Lane[Operation]]:
        def go_on(operations: list[Operation]) -> None:
            for operation in operations:
                if operation.done:
                    self._end(operation)
                else:
                    cold.put(operation)

        lane = partial(Lane, room=ROOM, deadline=DEADLINE, at_once=at_once)
        warm: Lane[Operation] = lane(
            f"warm {kind}",
            partial(_apart, trips.try_warm),
            go_on,
            self._refuse,
            threads=4,
            patience=0.01,
        )
        cold: Lane[Operation] = lane(
            f"cold {kind}",
            partial(_apart, trips.finish),
            go_on,
            self._refuse,
            threads=2,
            patience=0.02,
        )
        return warm, cold

    def _refuse(self, operation: Operation) -> None:
        operation.fail(Overloaded())
        self._end(operation)

    def _end(self, operation: Operation) -> None:
        future, pair = self._awaited.pop(operation)
        if self._latest.get(pair) is future:
            del self._latest[pair]
        if not future.cancelled():
            future.set_result(None)


def prepare() -> None:
    """Ask the database what a process must ask once, so that no warm thread waits for it."""
    with suppress(*OUTAGES):  # The first request will ask again.
        ownership().check()
        reactions.prepare()
        durability.require()
    connections.close_all()


def _apart(step: Callable[[Sequence[Operation]], object], operations: list[Operation]) -> None:
    """Take the step for all at once. If that meets a fault of ours, find whose it is."""
    try:
        step(operations)
    except Exception as error:
        if len(operations) == 1:
            operations[0].fail(error)
            return
        for operation in operations:
            if not operation.done:
                _apart(step, [operation])
