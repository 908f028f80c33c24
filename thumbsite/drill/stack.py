"""Private servers that a drill may break."""

import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import httpx

from thumbsite.dev.process import Process
from thumbsite.dev.stack import PrivateStack
from thumbsite.dev.topologies import Cluster, OneAddress, SentinelSet, Topology
from thumbsite.dev.waiting import wait_for
from thumbsite.drill.clock import Clock
from thumbsite.drill.people import ADDRESS_RATE, WEIGHTS, Headers, People


class DrillError(Exception):
    """The drill cannot go on. The message says why."""


class Layout(NamedTuple):
    kind: type[Topology] | None = None  # None is a single Redis.
    min_replicas: int = 0
    own_clock: bool = False


ONE_REDIS = Layout()


class Stack(PrivateStack):
    people: People

    def __init__(
        self,
        folder: Path,
        layout: Layout = ONE_REDIS,
        *,
        users: int = 40,
        blogs: int = 400,
        database: str = "mysql",
    ) -> None:
        super().__init__(folder, users=users, blogs=blogs + 1, database=database)
        self.blog_ids, self.unliked_blog = range(1, blogs + 1), blogs + 1
        self.topology: Topology | None = None
        if layout.kind is Cluster:
            self.topology = Cluster(folder / "cluster", replicas=True)
            self.env["CELERY_BROKER_URL"] = f"redis+socket://{self.redis.socket}"
        elif layout.kind is SentinelSet:
            self.topology = SentinelSet(folder / "sentinel")
        elif layout.kind is OneAddress:
            self.topology = OneAddress(folder / "pair")
        self.env.update(
            REDIS_URL=(self.topology or self.redis).url,
            JWT_SECRET=secrets.token_hex(32),
            THUMBS_MIN_REPLICAS=str(layout.min_replicas),
            THUMBS_REACTIONS="blog=" + "|".join(f"{name}:{n}" for name, n in WEIGHTS.items()),
            THUMBS_NUM_PROXIES="1",
            THUMBS_IP_RATE=ADDRESS_RATE,
        )
        self.clock = Clock()
        if layout.own_clock:
            variables = self.clock.install()
            self.env.update(variables)
            self.database.env = self.redis.env = os.environ | variables

    @contextmanager
    def running(self) -> Iterator[None]:
        with self.topology or nullcontext(), super().running():
            yield

    def prepare(self, cleanup: ExitStack) -> None:
        super().prepare(cleanup)
        tokens = self.tokens_file.read_text().split()
        key = self.manage("create_service_key", "drill").strip()
        self.people = People(tokens, key, self.env["JWT_SECRET"], self.clock)

    def login(self, person: int) -> Headers:
        return self.people.login(person)

    def client(self, timeout: float = 10) -> httpx.Client:
        return httpx.Client(base_url=self.web.url, timeout=timeout, trust_env=False)

    def await_sync(self) -> None:
        """Wait until every shard has stored all that was written so far."""
        now = self.clock.now()

        def has_synced() -> bool:
            times = [at for (at,) in self.query("SELECT stored_until FROM thumbs_synccursor")]
            return bool(times) and all(
                at and at.replace(tzinfo=UTC).timestamp() > now for at in times
            )

        wait_for(has_synced, "The sync does not run.")

    def sync_every(self, seconds: int) -> None:
        """Change the schedule, as the admin would. It lasts until beat starts again."""
        self.await_sync()  # Beat writes the schedule as it starts.
        self.query(
            "UPDATE django_celery_beat_intervalschedule SET every = %s WHERE id IN (SELECT"
            " interval_id FROM django_celery_beat_periodictask WHERE task = 'thumbs.tasks.sync')",
            seconds,
        )
        now = datetime.fromtimestamp(self.clock.now(), UTC).replace(tzinfo=None)
        self.query("UPDATE django_celery_beat_periodictasks SET last_update = %s", now)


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
