"""Bounded load on a loopback port, from wrk."""

import random
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.stack import HOST_SITE
from thumbsite.dev.app import Web

SCRIPT = Path(__file__).with_name("load.lua")
THUMBS = "/api/v1/thumbs/blog"
CONNECTIONS = 64
MOST_REQUESTS = 20_000_000
GRACE_SECONDS = 30  # For the last answers.
SKEW = 4  # A draw is a uniform one to this power, which gives 32% of the draws to 1% of the range.


class Run(NamedTuple):
    ok: float  # Answers with a 2xx status.
    failed: float
    writes: float  # Likes and unlikes among those answers.
    changed: float  # Those that changed state.
    net: float  # Likes less unlikes among those.
    seconds: float
    cpu_seconds: float  # wrk's own.
    p50_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.ok / self.seconds


def wrk(
    server: Web,
    kind: str,
    callers: Sequence[str],
    *,
    seconds: float,
    connections: int = CONNECTIONS,
    bodies: Sequence[str] = (),
    **options: object,
) -> Run:
    """Send one of load.lua's kinds of request for some seconds, or until `most` are sent."""
    with TemporaryDirectory(dir=server.folder) as folder:
        for name, lines in (("callers", callers), ("bodies", bodies)):
            Path(folder, name).write_text("\n".join(lines))
        options = {
            "path": THUMBS,
            "skew": 1,
            "most": MOST_REQUESTS,
            **options,
            "seed": random.randrange(2**31),
            "host_site": HOST_SITE,
            "folder": folder,
            "kind": kind,
            "seconds": seconds,
        }
        command = [
            *("wrk", "--threads=1", f"--connections={connections}", f"--script={SCRIPT}"),
            *(f"--duration={int(seconds) + GRACE_SECONDS}s", f"--timeout={GRACE_SECONDS}s"),
            *(server.url, "--", *(f"{name}={value}" for name, value in options.items())),
        ]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                remark = process.stderr.readline()
                if remark not in {"", "finished\n"}:
                    raise RuntimeError(f"wrk: {remark}")
                process.send_signal(signal.SIGINT)
                run = Run(*map(float, process.stdout.read().splitlines()[-1].split()))
            finally:
                process.kill()
    if not run.ok:
        raise RuntimeError(f"No request of the kind {kind} got a 2xx answer.")
    return run
