"""The product as it ships, on private servers that a drill may break."""

import secrets
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from thumbsite.dev.app import BEAT, MANAGE, WORKER, Web, bare_environment
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import Process, free_port
from thumbsite.dev.servers import MySQL, Redis
from thumbsite.dev.topologies import Cluster, SentinelSet

PATIENCE = 60


class DrillError(Exception):
    """The drill cannot go on. The message says why."""


class Layout(NamedTuple):
    kind: type[Cluster] | type[SentinelSet] | None = None  # None is a single Redis.
    min_replicas: int = 0


ONE_REDIS = Layout()


class Stack:
    def __init__(
        self, folder: Path, layout: Layout = ONE_REDIS, *, users: int = 100, blogs: int = 400
    ) -> None:
        self.folder = folder
        self.users, self.blogs = range(1, users + 1), range(1, blogs + 1)
        self.mysql = MySQL(folder / "mysql")
        self.redis = Redis(folder / "redis")  # Beside a cluster, it is the broker.
        self.topology: Cluster | SentinelSet | None = None
        self.env = bare_environment() | {
            "DATABASE_URL": self.mysql.url,
            "SECRET_KEY": secrets.token_urlsafe(50),
            "THUMBS_USER_RATE": "1000000/min",
            "THUMBS_IP_RATE": "1000000/min",
            "THUMBS_MIN_REPLICAS": str(layout.min_replicas),
        }
        if layout.kind is Cluster:
            self.topology = Cluster(folder / "cluster", replicas=True)
            self.env["CELERY_BROKER_URL"] = f"redis+socket://{self.redis.socket}"
        elif layout.kind is SentinelSet:
            self.topology = SentinelSet(folder / "sentinel")
        self.env["REDIS_URL"] = (self.topology or self.redis).url
        self.web = Web(folder, port=free_port(), env=self.env)
        self.worker = Process("worker", folder, WORKER, env=self.env)
        self.beat = Process("beat", folder, BEAT, env=self.env)
        self._tokens: list[str] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start everything, with users and blogs but no likes."""
        application = (self.web, self.worker, self.beat)
        with ExitStack() as cleanup:
            for process in (self.mysql, self.redis, *application):
                cleanup.callback(process.kill)
            self.mysql.start()
            self.redis.start()
            if self.topology:
                cleanup.enter_context(self.topology)
            self.manage("migrate")
            tokens = self.folder / "tokens"
            sizes = (f"--users={len(self.users)}", f"--blogs={len(self.blogs)}")
            self.manage("seed_demo", *sizes, f"--tokens-file={tokens}")
            self._tokens = tokens.read_text().split()
            for process in application:
                process.start(wait=False)
            self.web.wait_until_ready()
            yield

    def manage(self, *arguments: str) -> str:
        command = [*MANAGE, *arguments]
        result = subprocess.run(
            command, cwd=IMPORT_ROOT, env=self.env, capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise DrillError(f"{arguments[0]} failed.\n{result.stderr}")
        return result.stdout

    def client(self, timeout: float = 10) -> httpx.Client:
        return httpx.Client(base_url=self.web.url, timeout=timeout, trust_env=False)

    def login(self, user: int) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._tokens[user - 1]}"}

    def query(self, sql: str, *values: object) -> tuple[tuple[Any, ...], ...]:
        with closing(self.mysql.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values)
            return cursor.fetchall()

    def has_synced(self, since: float) -> bool:
        """Tell whether every shard has stored all that was written before a moment."""
        times = [at for (at,) in self.query("SELECT stored_until FROM thumbs_synccursor")]
        return bool(times) and all(
            at and at.replace(tzinfo=UTC).timestamp() > since for at in times
        )

    def await_sync(self) -> None:
        now = time.time()
        wait_until(lambda: self.has_synced(now), "The sync does not run.")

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


def wait_until(condition: Callable[[], object], failure: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise DrillError(f"{failure} Waited {PATIENCE} s.")
        time.sleep(0.15)  # Polled any faster, InnoDB never refreshes its list of transactions.
