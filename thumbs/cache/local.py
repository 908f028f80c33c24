"""Anonymous reads. The counts of hot items come from this process's memory, up to a second old."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from threading import Condition, Timer
from time import monotonic

from cachetools import LRUCache

from thumbs.access.gate import Gate
from thumbs.cache import reading
from thumbs.cache.reading import Reading
from thumbs.errors import Unavailable
from thumbs.ops.metrics import LOCAL_HITS
from thumbs.redis import hot
from thumbs.values.items import Item

HOT = 10  # Reads within a second that make an item hot.
MAX_AGE = 1.0
MAX_CACHED = 1_000
MAX_COUNTED = 50_000
REPORT_EVERY = 3.0


class LocalCounts:
    def __init__(self) -> None:
        self._lock = Condition()
        self._asks: Counter[str] = Counter()  # In the second that began at `_counting_since`.
        self._counting_since = 0.0
        self._cached: LRUCache[Item, tuple[Reading, float]] = LRUCache(MAX_CACHED)
        self._reloading: set[Item] = set()
        self._unreported: Counter[str] = Counter()
        self._reporter: Timer | None = None

    def read(self, items: Collection[Item], gate: Gate) -> dict[Item, Reading]:
        """Give what `reading.read` would, asking it once for all the items that are not cached."""
        with self._lock:
            self._count(items)
            while not self._reloading.isdisjoint(items):
                self._lock.wait()
            now = monotonic()
            hits = {
                item: entry[0]
                for item in items
                if (entry := self._cached.get(item)) and now - entry[1] < MAX_AGE
            }
            rest = [item for item in items if item not in hits]
            due = [item for item in rest if self._asks[item] >= HOT]
            if hits or due:
                self._note([*hits, *due])
                self._reloading.update(due)
        fresh: dict[Item, Reading] = {}
        try:
            fresh = reading.read(rest, None, gate)
        finally:
            if due:
                self._keep(due, fresh, read_at=now)
        if hits:
            LOCAL_HITS.inc(len(hits))
        return fresh | hits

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

    def _count(self, items: Collection[Item]) -> None:
        now = monotonic()
        if now - self._counting_since >= 1 or len(self._asks) > MAX_COUNTED:
            self._asks, self._counting_since = Counter(), now
        self._asks.update(iter(items))

    def _note(self, items: list[Item]) -> None:
        """Count reads for the next report, which a thread sends so that no request waits for it."""
        if not self._unreported:
            self._reporter = Timer(REPORT_EVERY, self.report)
            self._reporter.daemon = True
            self._reporter.start()
        self._unreported.update(items)

    def _keep(self, due: list[Item], fresh: dict[Item, Reading], *, read_at: float) -> None:
        with self._lock:
            for item in due:
                if (found := fresh.get(item)) and found[2]:
                    self._cached[item] = (found, read_at)
                else:  # Absent or not live. Cool it, or its readers would queue up for nothing.
                    del self._asks[item]
            self._reloading.difference_update(due)
            self._lock.notify_all()


local_counts = LocalCounts()
