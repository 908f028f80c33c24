"""Private servers that a drill may break."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import httpx

from thumbsite.dev.process import Process
from thumbsite.dev.stack import PrivateStack
from thumbsite.dev.topologies import Cluster, SentinelSet
from thumbsite.dev.waiting import wait_for


class DrillError(Exception):
    """The drill cannot go on. The message says why."""


class Layout(NamedTuple):
    kind: type[Cluster] | type[SentinelSet] | None = None  # None is a single Redis.
    min_replicas: int = 0


ONE_REDIS = Layout()


class Stack(PrivateStack):
    def __init__(
        self, folder: Path, layout: Layout = ONE_REDIS, *, users: int = 100, blogs: int = 400
    ) -> None:
        super().__init__(folder, users=users, blogs=blogs)
        self.user_ids, self.blog_ids = range(1, users + 1), range(1, blogs + 1)
        self.topology: Cluster | SentinelSet | None = None
        if layout.kind is Cluster:
            self.topology = Cluster(folder / "cluster", replicas=True)
            self.env["CELERY_BROKER_URL"] = f"redis+socket://{self.redis.socket}"
        elif layout.kind is SentinelSet:
            self.topology = SentinelSet(folder / "sentinel")
        self.env["REDIS_URL"] = (self.topology or self.redis).url
        self.env["THUMBS_MIN_REPLICAS"] = str(layout.min_replicas)

    @contextmanager
    def running(self) -> Iterator[None]:
        with self.topology or nullcontext(), super().running():
            yield

    @cached_property
    def _tokens(self) -> list[str]:
        return self.tokens_file.read_text().split()

    def client(self, timeout: float = 10) -> httpx.Client:
        return httpx.Client(base_url=self.web.url, timeout=timeout, trust_env=False)

    def login(self, user: int) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._tokens[user - 1]}"}

    def has_synced(self, since: float) -> bool:
        """Tell whether every shard has stored all that was written before a moment."""
        times = [at for (at,) in self.query("SELECT stored_until FROM thumbs_synccursor")]
        return bool(times) and all(
            at and at.replace(tzinfo=UTC).timestamp() > since for at in times
        )

    def await_sync(self) -> None:
        now = time.time()
        wait_for(lambda: self.has_synced(now), "The sync does not run.")

    def sync_every(self, seconds: int) -> None:
        """Change the schedule, as the admin would. It lasts until beat starts again."""
        self.await_sync()  # Beat writes the schedule as it starts.
        self.query(
            "UPDATE django_celery_beat_intervalschedule s"
            " JOIN django_celery_beat_periodictask t ON t.interval_id = s.id"
            " SET s.every = %s WHERE t.task = 'thumbs.tasks.sync'",
            seconds,
        )
        self.query("UPDATE django_celery_beat_periodictasks SET last_update = UTC_TIMESTAMP(6)")


@contextmanager
def paused(process: Process) -> Iterator[None]:
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def killed(process: Process) -> Iterator[None]:
    process.kill()
    yield
    process.start()
