"""The whole product in one folder: a private database and Redis, web, worker and beat."""

import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from thumbsite.dev.app import BEAT, MANAGE, WORKER, Web, bare_environment
from thumbsite.dev.databases import DATABASE, DATABASES, PostgreSQL
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import Process, StartError, free_port
from thumbsite.dev.servers import Redis
from thumbsite.ports import require_free_port

HIGH_RATE = "100000000/min"  # The limits do all their work, and refuse nothing.


class Stack:
    """With `echo`, the application writes to this process's own output, and not to logs."""

    def __init__(
        self,
        folder: Path,
        env: dict[str, str],
        *,
        port: int,
        echo: bool = False,
        database: str = "mysql",
    ) -> None:
        self.folder, self.echo = folder.resolve(), echo
        self.database = DATABASES[database](self.folder / database)
        self.redis = Redis(self.folder / "redis")
        self.env = env | {"DATABASE_URL": self.database.url, "REDIS_URL": self.redis.url}
        self.worker = Process("worker", self.folder, WORKER, env=self.env, echo=echo)
        self.beat = Process("beat", self.folder, BEAT, env=self.env, echo=echo)
        self.web = Web(self.folder, port=port, env=self.env, echo=echo)
        self.application = [self.worker, self.beat, self.web]
        self.backends = [self.database, self.redis]
        self.processes = [*self.backends, *self.application]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start everything, and end it in reverse order."""
        for process in reversed(self.processes):
            process.kill()  # Left by a run that was killed. The stores lose nothing.
        require_free_port("127.0.0.1", self.web.port)
        with ExitStack() as cleanup:
            for store in self.backends:
                cleanup.callback(self.end, store)
                store.start()
            self.manage("migrate")
            self.prepare(cleanup)
            for process in self.application:
                cleanup.callback(self.end, process)
                process.start()
            yield

    def prepare(self, cleanup: ExitStack) -> None:
        """Run between the migration and the application's start."""

    def end(self, process: Process) -> None:
        process.stop()

    def manage(self, *arguments: str) -> str:
        return self.call(arguments[0], [*MANAGE, *arguments])

    def call(self, name: str, command: list[str]) -> str:
        result = subprocess.run(
            command,
            cwd=IMPORT_ROOT,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=None if self.echo else subprocess.PIPE,
            text=True,
            check=False,
        )
        if result.returncode:
            raise StartError(f"{name} failed.\n{result.stderr or 'The cause is above.'}")
        return result.stdout

    def query(self, sql: str, *values: object, database: str = DATABASE) -> list[tuple[Any, ...]]:
        return self.database.query(sql, *values, database=database)


class PrivateStack(Stack):
    """A throwaway stack with users and blogs but no likes, for the drill and the benchmarks."""

    def __init__(self, folder: Path, *, users: int, blogs: int, database: str = "mysql") -> None:
        settings = {
            "DJANGO_SETTINGS_MODULE": "thumbsite.settings",
            "SECRET_KEY": secrets.token_urlsafe(50),
            "METRICS_TOKEN": secrets.token_urlsafe(32),
            "THUMBS_USER_RATE": HIGH_RATE,
            "THUMBS_IP_RATE": HIGH_RATE,
            "BLOG_REACTIONS": "",  # So that a blog's like is a plain one.
        }
        super().__init__(folder, bare_environment() | settings, port=free_port(), database=database)
        self.users, self.blogs = users, blogs
        self.tokens_file = self.folder / "tokens"

    def prepare(self, cleanup: ExitStack) -> None:
        sizes = (f"--users={self.users}", f"--blogs={self.blogs}")
        self.manage("seed_demo", *sizes, f"--tokens-file={self.tokens_file}")

    def end(self, process: Process) -> None:
        if isinstance(process, PostgreSQL):
            process.stop()  # Killed, it would leave a segment of shared memory behind.
        process.kill()
