"""The product as it ships, on throwaway servers, for the fault drill and the benchmarks."""

import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from thumbsite.dev.app import BEAT, MANAGE, WORKER, Web, bare_environment
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import Process, StartError, free_port
from thumbsite.dev.servers import MySQL, Redis

HIGH_RATE = "100000000/min"  # The limits do all their work, and refuse nothing.


class PrivateStack:
    def __init__(self, folder: Path, *, users: int, blogs: int) -> None:
        self.folder, self.users, self.blogs = folder, users, blogs
        self.tokens_file = folder / "tokens"
        self.mysql, self.redis = MySQL(folder / "mysql"), Redis(folder / "redis")
        self.env = bare_environment() | {
            "DJANGO_SETTINGS_MODULE": "thumbsite.settings",
            "DATABASE_URL": self.mysql.url,
            "REDIS_URL": self.redis.url,
            "SECRET_KEY": secrets.token_urlsafe(50),
            "METRICS_TOKEN": secrets.token_urlsafe(32),
            "THUMBS_USER_RATE": HIGH_RATE,
            "THUMBS_IP_RATE": HIGH_RATE,
        }
        self.web = Web(folder, port=free_port(), env=self.env)
        self.worker = Process("worker", folder, WORKER, env=self.env)
        self.beat = Process("beat", folder, BEAT, env=self.env)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start everything, with users and blogs but no likes."""
        application = (self.web, self.worker, self.beat)
        with ExitStack() as cleanup:
            for process in (self.mysql, self.redis, *application):
                cleanup.callback(process.kill)
            self.mysql.start()
            self.redis.start()
            self.manage("migrate")
            sizes = (f"--users={self.users}", f"--blogs={self.blogs}")
            self.manage("seed_demo", *sizes, f"--tokens-file={self.tokens_file}")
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
            raise StartError(f"{arguments[0]} failed.\n{result.stderr}")
        return result.stdout

    def query(
        self, sql: str, *values: object, database: str = "thumbsite"
    ) -> tuple[tuple[Any, ...], ...]:
        with closing(self.mysql.connect(database)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values or None)
            return cursor.fetchall()
