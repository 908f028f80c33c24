"""The product on private servers, with this process as one more Django client."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import django
import psutil

from thumbsite.dev.app import MANAGE
from thumbsite.dev.process import Process
from thumbsite.dev.stack import PrivateStack


class Stack(PrivateStack):
    @contextmanager
    def running(self) -> Iterator[None]:
        os.environ.clear()  # This process syncs too.
        os.environ.update(self.env)
        with super().running():
            django.setup()
            yield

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
