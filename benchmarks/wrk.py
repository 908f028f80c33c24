"""Bounded load on a loopback port, from wrk."""

import random
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from thumbsite.dev.app import Web

SCRIPT = Path(__file__).with_name("load.lua")
CONNECTIONS = 32
MOST_REQUESTS = 20_000_000
GRACE_SECONDS = 5


class Run(NamedTuple):
    ok: float  # Answers with a 2xx status.
    failed: float
    changed: float  # Writes that changed state.
    net: float  # Likes less unlikes among those.
    seconds: float
    p50_ms: float
    p99_ms: float

    @property
    def rate(self) -> float:
        return self.ok / self.seconds


def wrk(
    server: Web, kind: str, *, seconds: float, connections: int = CONNECTIONS, **options: object
) -> Run:
    """Send one of load.lua's kinds of request for some seconds, or until `most` are sent."""
    options = {
        "scheme": "Bearer",
        "skew": 1,
        "most": MOST_REQUESTS,
        "seed": random.randrange(2**31),
        **options,
        "kind": kind,
        "seconds": seconds,
    }
    command = [
        *("wrk", "--threads=1", f"--connections={connections}", "--timeout=30s"),
        *(f"--duration={int(seconds) + GRACE_SECONDS}s", f"--script={SCRIPT}", server.url, "--"),
        *(f"{name}={value}" for name, value in options.items()),
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        remark = run.stderr.readline()
        if remark not in {"", "finished\n"}:
            run.kill()
            raise RuntimeError(f"wrk: {remark}")
        run.send_signal(signal.SIGINT)
        return Run(*map(float, run.stdout.read().splitlines()[-1].split()))
