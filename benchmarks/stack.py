"""The product as it ships, on private servers, with this process as one more Django client."""

import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import django
import psutil

from thumbsite.dev.app import BEAT, MANAGE, WORKER, Web, bare_environment
from thumbsite.dev.process import Process, free_port
from thumbsite.dev.servers import MySQL, Redis

HIGH_RATE = "100000000/min"  # The limits do all their work, and refuse nothing.


class Stack:
    def __init__(self, folder: Path, *, users: int, blogs: int) -> None:
        self.folder, self.users, self.blogs = folder, users, blogs
        self.tokens_file = folder / "tokens"
        self.mysql, self.redis = MySQL(folder / "mysql"), Redis(folder / "redis")
        kept = bare_environment()
        os.environ.clear()  # This process syncs too.
        os.environ.update(
            kept,
            DJANGO_SETTINGS_MODULE="thumbsite.settings",
            DATABASE_URL=self.mysql.url,
            REDIS_URL=self.redis.url,
            SECRET_KEY=secrets.token_urlsafe(50),
            METRICS_TOKEN=secrets.token_urlsafe(32),
            THUMBS_USER_RATE=HIGH_RATE,
            THUMBS_IP_RATE=HIGH_RATE,
        )
        self.env = dict(os.environ)
        self.web = Web(folder, port=free_port(), env=self.env)
        self.worker = Process("worker", folder, WORKER, env=self.env)
        self.beat = Process("beat", folder, BEAT, env=self.env)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(self.mysql)
            stack.enter_context(self.redis)
            self.manage("migrate", "--verbosity=0")
            sizes = (f"--users={self.users}", f"--blogs={self.blogs}")
            self.manage("seed_demo", *sizes, f"--tokens-file={self.tokens_file}")
            django.setup()
            for process in (self.web, self.worker, self.beat):
                stack.enter_context(process)
            yield

    def manage(self, *arguments: str) -> str:
        command = [*MANAGE, *arguments]
        return subprocess.run(
            command, env=self.env, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def timed_command(self, *arguments: str, stdout: IO[str] | None = None) -> tuple[float, float]:
        """Run a management command. Give its seconds and its peak memory in MB."""
        started, peak = time.perf_counter(), 0
        child = psutil.Popen(
            [*MANAGE, *arguments], env=self.env, stdout=stdout or subprocess.DEVNULL
        )
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.05)
        if child.returncode:
            raise RuntimeError(f"{arguments[0]} failed.")
        return time.perf_counter() - started, peak / 1e6

    def set_fsync(self, policy: str) -> None:
        self.redis.connect().config_set("appendfsync", policy)

    def cpu_seconds(self) -> dict[str, float]:
        """Give the CPU time that each part has used so far."""
        return {
            part.name: sum(sum(each.cpu_times()[:2]) for each in family(part))
            for part in (self.web, self.worker, self.redis, self.mysql)
            if part.running
        }


def family(process: Process) -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]
