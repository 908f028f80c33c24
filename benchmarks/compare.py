"""The product and its rivals over HTTP, in alternating rounds."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from threading import Event, Thread

import orjson

from benchmarks.figures import Figures
from benchmarks.ledger import Ledger, expect
from benchmarks.rivals.stack import Rivals
from benchmarks.scrape import redis_calls
from benchmarks.stack import Stack
from benchmarks.wrk import Run, wrk
from thumbs.redis import slices
from thumbs.redis.keys import shards
from thumbs.values.batches import batched

LIKE = "/api/v1/thumbs/blog/"
BATCH_SIZE = 500
BATCH_CONNECTIONS = 8
BATCH_SECONDS = 10  # One beat of the sync.
BATCH_CEILING = 150_000  # Likes a second for which distinct batches are prepared.

RATIOS = {
    "Single like / stock baseline": ("Single like, /s", "Stock baseline, /s"),
    "Single like / django-vote": ("Single like, /s", "django-vote, /s"),
    "Single like / empty view": ("Single like, /s", "Empty view, /s"),
    "Single like on `always` / stock baseline": ("On `always`, /s", "Stock baseline, /s"),
    "One item / spread": ("One item, /s", "Single like, /s"),
    "Skewed items / spread": ("Skewed items, /s", "Single like, /s"),
    "First like / stock baseline": ("First like, /s", "Stock baseline, /s"),
    "Blog list / stock list": ("Blog list, /s", "Stock list, /s"),
}


class Comparison:
    def __init__(self, stack: Stack, figures: Figures, *, seconds: float) -> None:
        self.stack, self.figures, self.seconds = stack, figures, seconds
        self.rivals, self.ledger = Rivals(stack), Ledger()
        self.brief = seconds / 4  # For work that no beat of the sync bears on.
        self.one_item = 0

    def run(self, rounds: int, works: list[str]) -> None:
        self.rivals.seed()
        with self.rivals.stock, self.rivals.empty:
            # Batches come last: they make the table many times larger than the rivals'.
            for work in sorted(works * rounds, key=lambda work: work == "batch"):
                self.stack.set_fsync("everysec")
                getattr(self, work)()
        self.stack.set_fsync("always")
        for name, (of, to) in RATIOS.items():
            self.figures.ratio(name, of, to)

    def stock(self) -> None:
        self._rival("Stock baseline", "/lua/", self.rivals.lua_likes)

    def vote(self) -> None:
        self._rival("django-vote", "/vote/", self.rivals.vote_likes)

    def empty(self) -> None:
        run = self._load("spread", server=self.rivals.empty, path="/nothing/", seconds=self.brief)
        self.figures.add("Empty view, /s", run.rate)

    def single(self) -> None:
        self._warm()
        before = self.stack.cpu_seconds()
        with self._watching_lag():
            run = self._load("spread", path=LIKE)
        self._writes("Single like", run)
        self._cpu("single like", before, run.ok)

    def always(self) -> None:
        self.stack.set_fsync("always")
        self._warm()
        self._writes("On `always`", self._load("spread", path=LIKE))

    def hot(self) -> None:
        self._warm()
        self.one_item += 1
        self._writes(
            "One item", self._load("one_item", path=f"{LIKE}{self.stack.blogs - self.one_item}")
        )

    def skewed(self) -> None:
        self._warm()
        self._writes("Skewed items", self._load("spread", path=LIKE, skew=4))

    def first(self) -> None:
        """Each user likes once, with neither their token nor their likes in Redis."""
        self._warm()
        redis = self.stack.redis.connect()
        for shard in shards():
            for prefix in (shard.likes, shard.ticket):
                redis.unlink("", *redis.scan_iter(f"{prefix}*", count=5000))
        self._writes("First like", self._load("each_user_likes", path=LIKE, most=self.stack.users))

    def paced(self) -> None:
        """Half the peak rate, and then one connection alone."""
        if "Single like, /s" not in self.figures.samples:
            self.single()
        self._warm()
        rate = self.figures.median("Single like, /s") / 2
        before = redis_calls(self.stack)
        run = self._load("spread", path=LIKE, rate=rate, seconds=self.seconds)
        calls = {bound: n - before[bound] for bound, n in redis_calls(self.stack).items()}
        self._writes("Half of peak", run)
        self.figures.add("Half of peak, p50 ms", run.p50_ms)
        self.figures.add("Half of peak, p99 ms", run.p99_ms)
        self.figures.add(
            "Half of peak, % of Redis calls under 5 ms", 100 * calls["0.005"] / calls["+Inf"]
        )
        alone = self._load("spread", path=LIKE, connections=1, seconds=self.brief / 2)
        self.ledger.settle(alone.net)
        self.figures.add("One connection, p50 ms", alone.p50_ms)

    def states(self) -> None:
        self._warm()
        run = self._load("states", path="/api/v1/thumbs/blog?ids=", seconds=self.brief)
        self.figures.add("States, items/s", 100 * run.rate)

    def lists(self) -> None:
        self.figures.add("Stock list, /s", self._load_rival("get", path="/blogs").rate)
        self._warm()
        self.figures.add(
            "Blog list, /s", self._load("get", path="/api/v1/blogs", seconds=self.brief).rate
        )

    def hot_reads(self) -> None:
        before = redis_calls(self.stack)["+Inf"]
        run = self._load("anonymous", path=f"{LIKE}1", seconds=self.brief)
        calls = redis_calls(self.stack)["+Inf"] - before
        self.figures.add("Anonymous reads of a hot item, /s", run.rate)
        self.figures.add(
            "Anonymous reads of a hot item, % with no Redis call", 100 - 100 * calls / run.ok
        )

    def batch(self) -> None:
        self.stack.beat.stop()
        self._batches("Batches with no sync beside them")
        self.ledger.settle(0)
        self.stack.beat.start()
        for policy in ("everysec", "always"):
            self.stack.set_fsync(policy)
            name = f"Batches on `{policy}`"
            run, before = self._batches(name)
            sent = time.perf_counter()
            while any(backlog.records for backlog in slices.backlogs()):
                time.sleep(0.1)
            stored_in = run.seconds + time.perf_counter() - sent
            self.ledger.settle(0)
            self.figures.add(
                f"{name}, likes stored/s, from the first request", run.changed / stored_in
            )
            self._cpu(f"batched like on `{policy}`", before, run.ok * BATCH_SIZE)

    def _batches(self, name: str) -> tuple[Run, dict[str, float]]:
        """Send random batches for warm users. Give the run, and the CPU times before it."""
        key, bodies = self.stack.folder / "service-key", self.stack.folder / "batches"
        if not key.exists():
            key.write_text(self.stack.manage("create_service_key", "benchmark"))
        options = {"path": "/api/v1/thumbs", "tokens": key, "bodies": bodies}
        options["connections"] = BATCH_CONNECTIONS
        seconds = min(self.seconds, BATCH_SECONDS)
        users, count = range(self.stack.users), ceil(BATCH_CEILING * seconds / BATCH_SIZE)
        timed = [random.choices(users, k=BATCH_SIZE) for _ in range(count)]
        everyone, timed = (
            [_batch(each, self.stack.blogs) for each in batches]
            for batches in (batched(users, BATCH_SIZE), timed)
        )
        self._warm()
        bodies.write_bytes(b"\n".join(everyone))
        self.ledger.settle(self._load("batch", most=len(everyone), seconds=60, **options).net)
        bodies.write_bytes(b"\n".join(timed))
        before = self.stack.cpu_seconds()
        run = self._load("batch", most=count, seconds=seconds, **options)
        self.ledger.likes += int(run.net)
        self.figures.add(f"{name}, likes acknowledged/s", run.rate * BATCH_SIZE)
        self.figures.add(f"{name}, % changed", 100 * run.changed / (run.ok * BATCH_SIZE))
        return run, before

    def _load(self, kind: str, **options: object) -> Run:
        defaults = {"server": self.stack.web, "tokens": self.stack.tokens_file}
        defaults |= {"items": self.stack.blogs, "seconds": self.seconds}
        run = wrk(kind=kind, **(defaults | options))
        if run.failed:
            self.figures.add(f"Failed requests ({kind} {options.get('path')})", run.failed)
        return run

    def _load_rival(self, kind: str, path: str) -> Run:
        rival = {"server": self.rivals.stock, "tokens": self.rivals.tokens_file, "scheme": "Token"}
        self._load(kind="get", path="/blogs", most=100, **rival)  # Let each thread connect.
        return self._load(kind, path=path, seconds=self.brief, **rival)

    def _rival(self, name: str, path: str, stored: Callable[[], int]) -> None:
        before = stored()
        run = self._load_rival("spread", path)
        expect(name, stored() - before, run.net)
        self._rates(name, run)

    def _warm(self) -> None:
        """Have every user read, and every blog be read."""
        most = max(self.stack.users, self.stack.blogs)
        self._load("each_user_reads", path=LIKE, most=most, seconds=120)

    def _writes(self, name: str, run: Run) -> None:
        self.ledger.settle(run.net)
        self._rates(name, run)

    def _rates(self, name: str, run: Run) -> None:
        self.figures.add(f"{name}, /s", run.rate)
        self.figures.add(f"{name}, % changed", 100 * run.changed / run.ok)

    def _cpu(self, work: str, before: dict[str, float], likes: float) -> None:
        for part, seconds in self.stack.cpu_seconds().items():
            self.figures.add(f"CPU per {work}, {part}, µs", (seconds - before[part]) / likes * 1e6)

    @contextmanager
    def _watching_lag(self) -> Iterator[None]:
        """Note the largest lag, until the worker has stored all by itself."""
        lags, over = [0.0], Event()

        def watch() -> None:
            while not over.wait(0.25) or lags[-1]:
                lags.append(max(backlog.lag_seconds for backlog in slices.backlogs()))
                time.sleep(0.25 * over.is_set())

        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        yield
        over.set()
        watcher.join(60)
        self.figures.add("Largest lag at peak load, s", max(lags))


def _batch(users: list[int], blogs: int) -> bytes:
    operations = [
        {"user": f"u{user}", "type": "blog", "id": str(random.randint(1, blogs)), "liked": True}
        for user in users
    ]
    return orjson.dumps({"operations": operations})
