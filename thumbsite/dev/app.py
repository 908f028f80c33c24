"""The application's three processes, as `dev`, the fault drill and the benchmarks run them."""

import http.client
import os
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from thumbsite.dev.process import Process

PYTHON = [sys.executable, "-m"]
MANAGE = [*PYTHON, "thumbsite"]
CELERY = [*PYTHON, "celery", "--app=thumbsite", "--quiet"]

BEAT = [*CELERY, "beat", "--loglevel=WARNING"]
# Without --queues, a worker consumes every queue that the settings declare.
WORKER = [*CELERY, "worker", "--loglevel=WARNING", "--concurrency=3"]


def bare_environment() -> dict[str, str]:
    """Give the environment with no setting that could lead to a real server or mailbox."""
    kept = ("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "PYTHONPATH", "TMPDIR")
    return {name: os.environ[name] for name in kept if name in os.environ}


class Web(Process):
    """`serve` on a loopback port. It is ready once it answers a request."""

    def __init__(
        self,
        folder: Path,
        *,
        port: int,
        workers: int = 2,
        env: Mapping[str, str] | None = None,
        echo: bool = False,
    ) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        command = [*MANAGE, "serve", f"--port={port}", f"--workers={workers}"]
        super().__init__("web", folder, command, env=env, echo=echo)

    def is_ready(self) -> bool:
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=5)) as web:
                web.request("GET", "/healthz")
                web.getresponse().read()
        except (OSError, http.client.HTTPException):
            return False
        return True
