"""Anonymous reads. The counts of hot items come from this process's memory, up to a second old."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from threading import Lock, Timer
from time import monotonic
from typing import NamedTuple

from cachetools import LRUCache

from thumbs.conf import conf
from thumbs.errors import Unavailable
from thumbs.ops.metrics import LOCAL_HITS
from thumbs.redis import hot
from thumbs.values.items import Item

HOT = 10  # Reads within a second that make an item hot.
MAX_AGE = 1.0
MAX_CACHED = 1_000
MAX_COUNTED = 50_000
REPORT_EVERY = 3.0

# Liked, count, live, others, reaction, views.
Reading = tuple[bool, int, bool, Mapping[str, int], str, int | None]


class Due(NamedTuple):
    """Hot items that are not cached, and a time from before Redis is asked about them."""

    items: list[Item]
    since: float


class LocalCounts:
    def __init__(self) -> None:
        self._lock = Lock()
        self._asks: Counter[str] = Counter()  # In the second that began at `_counting_since`.
        self._counting_since = 0.0
        self._cached: LRUCache[Item, tuple[Reading, float]] = LRUCache(MAX_CACHED)
        self._unreported: Counter[str] = Counter()
        self._reporter: Timer | None = None

    def look_up(self, items: Collection[Item]) -> tuple[dict[Item, Reading], Due | None]:
        """Give the cached readings, and what is worth passing to `keep` once it has been read."""
        if conf().direct:  # Where every read is exact, and no test may see another's count.
            return {}, None
        with self._lock:
            now = self._count(items)
            hits = {
                item: entry[0]
                for item in items
                if (entry := self._cached.get(item)) and now - entry[1] < MAX_AGE
            }
            due = [item for item in items if item not in hits and self._asks[item] >= HOT]
            if hits or due:
                self._note([*hits, *due])
        LOCAL_HITS.inc(len(hits))
        return hits, Due(due, now) if due else None

    def keep(self, due: Due, readings: Mapping[Item, Reading | None]) -> None:
        with self._lock:
            for item in due.items:
                if (found := readings[item]) and found[2]:  # Neither absent nor from MySQL.
                    self._cached[item] = (found, due.since)

    def unreported(self) -> Counter[str]:
        with self._lock:
            return self._unreported.copy()

    def report(self) -> None:
        """Add the reads of hot items since the last report to the tally in Redis."""
        with self._lock:
            reads, self._unreported = self._unreported, Counter()
        if reads:
            with suppress(Unavailable):
                hot.report(reads)

    def clear(self) -> None:
        """Forget all counts and all heat, as a test does before it starts."""
        with self._lock:
            self._asks.clear()
            self._counting_since = 0.0
            self._cached.clear()
            self._unreported.clear()
            if self._reporter:
                self._reporter.cancel()
                self._reporter = None

    def _count(self, items: Collection[Item]) -> float:
        now = monotonic()
        if now - self._counting_since >= 1 or len(self._asks) > MAX_COUNTED:
            self._asks, self._counting_since = Counter(), now
        self._asks.update(iter(items))
        return now

    def _note(self, items: list[Item]) -> None:
        """Count reads for the next report, which a thread sends so that no request waits for it."""
        if not self._unreported:
            self._reporter = Timer(REPORT_EVERY, self.report)
            self._reporter.daemon = True
            self._reporter.start()
        self._unreported.update(items)


local_counts = LocalCounts()
