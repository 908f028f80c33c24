"""Sharing events out over a wave: webhook calls that are made at the same time.

No two calls of a wave tell of the same user and item, and a wave ends before the next begins.
So each pair's events arrive in order, however slow the receiver is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from thumbs.events import payloads
from thumbs.signals import Event

MOST_CALLS = 32
MOST_BYTES = 63_900  # Of a call's events. With their wrapping, that is under 64,000.
FULL = 0.9  # A call then takes no further pair, so a repeat is cut alike whatever follows it.
TIME_USED = 0.7  # Of the time limit.


@dataclass
class Pace:
    """What a run of deliveries has learnt of the receiver."""

    calls: int = 1
    size: int = MOST_BYTES

    def cut(self, events: Sequence[Event]) -> list[list[Event]]:
        """Give the calls of the next wave. Events that are in none wait for a later one."""
        return list(islice(self._calls(events), self.calls))

    def answered(self, calls: int, part_of_limit: float) -> None:
        """Plan as many calls as would end in time, even if the receiver took them one by one."""
        fitting = int(calls * TIME_USED / max(part_of_limit, 0.001))
        if calls and (fitting > self.calls or fitting < calls):  # A short wave proves no less.
            self.calls = max(min(fitting, MOST_CALLS), 1)

    def too_large(self, size: int) -> None:
        self.size = min(self.size, size // 2)

    def _calls(self, events: Sequence[Event]) -> Iterator[list[Event]]:
        histories = defaultdict(list)
        for event in events:
            histories[event.item_type, event.item_id, event.user["id"]].append(event)
        call: list[Event] = []
        size = 0
        for history in histories.values():
            for event in history:
                size += len(payloads.dump_one(event)) + 1
                if call and size > self.size:
                    break
                call.append(event)
            if size > self.size * FULL:
                yield call
                call, size = [], 0
        if call:
            yield call
