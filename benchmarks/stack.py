"""The product on private servers, seen from outside: by HTTP, commands, SQL and Redis."""

import random
import secrets
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import psutil

from thumbsite.dev.app import MANAGE, Web
from thumbsite.dev.process import Process
from thumbsite.dev.stack import PrivateStack
from thumbsite.dev.topologies import Cluster

HOST_SITE = "https://shop.example"  # Only ever sent in a header.
WEEK = 7 * 86_400


class Stack(PrivateStack):
    def __init__(self, folder: Path, *, users: int, blogs: int, database: str) -> None:
        super().__init__(folder, users=users, blogs=blogs, database=database)
        self.env |= {"JWT_SECRET": secrets.token_hex(32), "CORS_ALLOWED_ORIGINS": HOST_SITE}
        self.env["THUMBS_REACTIONS"] = "bookmark=like|love|laugh|down:-1"
        self.env["THUMBS_NUM_PROXIES"] = "1"
        self.nodes = [self.redis]  # Those that hold likes.

    def pause_sync(self) -> None:
        """Leave the worker idle until `syncing`, and keep compensation out of every run."""
        self.beat.kill()
        self.query("UPDATE django_celery_beat_periodictask SET enabled = task LIKE '%.sync%'")

    @contextmanager
    def syncing(self) -> Iterator[None]:
        with self.beat:
            yield

    def forget_tickets(self) -> None:
        for node in self.nodes:
            with node.connect() as redis:
                by_slot = defaultdict(list)
                for key in redis.keys("thumb:ticket:*"):
                    by_slot[key.partition(b"}")[0]].append(key)
                for keys in by_slot.values():
                    redis.delete(*keys)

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

    def timed_import(self, likes: Iterable[tuple[str, object]]) -> float:
        """Import users' likes of blogs, made over the last week. Give the command's seconds."""
        source, now = self.folder / "random.csv", int(time.time())
        rows = (f"{user},blog,{blog},{now - random.randrange(WEEK)}\n" for user, blog in likes)
        source.write_text("user,type,id,liked_at\n" + "".join(rows))
        return self.timed_command("import_thumbs", str(source))[0]

    def cpu_seconds(self, web: Web) -> dict[str, float]:
        """Give the CPU time that a web server, and each part behind it, has used so far."""
        parts = {
            "Web": [web],
            "Redis": self.nodes,
            "Database": [self.database],
            "Worker": [self.worker],
        }
        return {
            name: sum(sum(each.cpu_times()[:2]) for part in group for each in family(part))
            for name, group in parts.items()
        }

    def lookups(self) -> int:
        """Give the database's index lookups so far. A warm request makes none."""
        if self.database.title == "MySQL":
            return int(self.query("SHOW GLOBAL STATUS LIKE 'Handler_read_key'")[0][1])
        return int(self.query("SELECT SUM(idx_scan) FROM pg_stat_user_indexes")[0][0])  # It lags.


class OtherStack(Stack):
    """The product as another checkout has it, in this one's Python environment."""

    def __init__(self, folder: Path, checkout: Path, **sizes: Any) -> None:
        super().__init__(folder, **sizes)
        self.env |= {"PYTHONPATH": str(checkout.resolve()), "PYTHONSAFEPATH": "1"}
        for process in self.application:
            process.spawning["cwd"] = checkout


class ClusterStack(Stack):
    """Three primaries with no replicas. The single Redis is only the broker."""

    def __init__(self, folder: Path, *, users: int, blogs: int, database: str) -> None:
        super().__init__(folder, users=users, blogs=blogs, database=database)
        self.cluster = Cluster(folder / "cluster")
        self.nodes = self.cluster.nodes
        self.env |= {
            "REDIS_URL": self.cluster.url,
            "CELERY_BROKER_URL": f"redis+socket://{self.redis.socket}",
            "THUMBS_MIN_REPLICAS": "0",
        }

    @contextmanager
    def running(self) -> Iterator[None]:
        with self.cluster, super().running():
            yield


def family(process: Process) -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]
