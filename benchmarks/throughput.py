"""How fast the sync stores changes, and what they weigh in each store."""

import random
import time
from collections.abc import Iterator
from itertools import islice
from statistics import mean

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.figures import Figures
from benchmarks.ledger import Ledger
from benchmarks.stack import Stack
from thumbs.db.dialect import sql
from thumbs.models import Thumb
from thumbs.ops import jobs
from thumbs.redis.keys import shards
from thumbs.services import set_many
from thumbs.values.batches import batched
from thumbs.values.times import to_ms

TABLE_BYTES = {
    "mysql": "SELECT data_length + index_length FROM information_schema.tables"
    " WHERE table_schema = DATABASE() AND table_name = 'thumbs_thumb'",
    "postgresql": "SELECT pg_total_relation_size('thumbs_thumb')",
}


class Throughput:
    def __init__(self, stack: Stack, figures: Figures) -> None:
        self.stack, self.figures = stack, figures
        self.redis = stack.redis.connect()

    def run(self, changes: int) -> None:
        """Import and sync into a table that starts empty."""
        self.stack.pause_sync()
        self.sync(changes)
        self.random_import(changes)

    def sync(self, changes: int) -> None:
        """Store random likes: by the sync, and by a bare executemany."""
        for _ in range(3):
            ledger = Ledger(self.stack)
            net = self._queue(changes // 3)
            before, started = self._cpu(), time.perf_counter()
            jobs.sync_all()
            seconds, cpu = time.perf_counter() - started, self._cpu() - before
            ledger.add(net)
            ledger.settle()
            self.figures.add("Sync, changes/s", net / seconds)
            self.figures.add(
                "Sync, changes per CPU second of worker, Redis and database", net / cpu
            )

            liked_at = sql.time(to_ms(timezone.now()))
            rows = [("bare", blog, user, liked_at) for user, blog in set(self._pairs(changes // 3))]
            insert = "INSERT INTO thumbs_thumb (item_type, item_id, user_id, liked_at) VALUES"
            started = time.perf_counter()
            for chunk in batched(rows, 5000):
                with transaction.atomic(), connection.cursor() as cursor:
                    cursor.executemany(f"{insert} (%s, %s, %s, %s)", chunk)
            self.figures.add(
                "Bare executemany, rows/s", len(rows) / (time.perf_counter() - started)
            )
            execute("DELETE FROM thumbs_thumb WHERE item_type = 'bare'")
        self.figures.ratio("Sync / bare executemany", "Sync, changes/s", "Bare executemany, rows/s")

    def random_import(self, size: int) -> None:
        seconds = self.stack.timed_import(self._pairs(size))
        self.figures.add("Import of random likes, rows/s with start-up", size / seconds)

    def backlog(self, changes: int) -> None:
        ledger, before = Ledger(self.stack), self._redis_bytes()
        self.redis.config_set("slowlog-log-slower-than", 10_000)
        self.redis.config_set("slowlog-max-len", 1000)
        self.redis.config_resetstat()
        self.redis.slowlog_reset()
        net = self._queue(changes)
        waiting = self._redis_bytes()
        seconds, megabytes = self.stack.timed_command("sync_thumbs")
        ledger.add(net)
        ledger.settle()
        scripts = self.redis.info("commandstats")["cmdstat_evalsha"]
        self.figures.add("Backlog, changes", net)
        self.figures.add("Backlog drained, changes/s", net / seconds)
        self.figures.add("Backlog drained, peak MB", megabytes)
        self.figures.add("Script calls, filling and draining", scripts["calls"])
        self.figures.add("Script calls, mean ms", scripts["usec_per_call"] / 1000)
        self.figures.add("Script calls over 10 ms", self.redis.slowlog_len())
        self.redis.slowlog_reset()
        self._key_sizes()
        self.figures.add("Redis bytes per waiting change", (waiting - self._redis_bytes()) / net)
        self.figures.add("Redis bytes per cached like", (self._redis_bytes() - before) / net)
        if connection.vendor == "mysql":
            execute("ANALYZE TABLE thumbs_thumb")
        ((size,),) = execute(TABLE_BYTES[connection.vendor])
        self.figures.add("Database bytes per thumb", size / Thumb.objects.count())

    def _key_sizes(self) -> None:
        shard = shards()[0]
        users = list(islice(self.redis.scan_iter(f"{shard.likes}*", count=1000), 1000))
        items = list(islice(self.redis.scan_iter(f"{shard.count}*", count=1000), 1000))
        self.figures.add("Redis bytes per active item", mean(map(self.redis.memory_usage, items)))
        self.figures.add("Redis bytes per active user", mean(map(self.redis.memory_usage, users)))
        self.figures.add("Likes of such a user", mean(map(self.redis.zcard, users)))

    def _pairs(self, size: int) -> Iterator[tuple[str, str]]:
        for _ in range(size):
            yield str(random.randint(2, self.stack.users)), str(random.randint(2, self.stack.blogs))

    def _queue(self, size: int) -> int:
        likes = ((user, "blog", blog, True) for user, blog in self._pairs(size))
        return sum(each.changed for batch in batched(likes, 1000) for each in set_many(batch))

    def _cpu(self) -> float:
        return sum(self.stack.cpu_seconds(self.stack.web).values()) + time.process_time()

    def _redis_bytes(self) -> int:
        return self.redis.info("memory")["used_memory"]


def execute(statement: str, params: tuple[object, ...] | None = None) -> list[tuple[object, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return cursor.fetchall() if cursor.description else []
