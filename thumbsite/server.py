"""Granian, running the ASGI front."""

import os
import resource
import sys
from contextlib import suppress

from granian import Granian
from granian.constants import HTTPModes, Interfaces, Loops
from granian.log import LogLevels

from thumbsite.metrics.sharing import shared_folder


def serve(*, host: str, port: int, workers: int) -> None:
    """Serve until a signal stops it."""
    server = Granian(
        "thumbsite.asgi:application",
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        loop=Loops.uvloop,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        backpressure=65_536,  # The front bounds each kind of work by itself.
        respawn_failed_workers=True,
        workers_kill_timeout=10,
        log_level=LogLevels.error,
    )
    if sys.platform == "linux":
        # A thread that wakes gains nothing by preempting the one that has the interpreter.
        with suppress(OSError):  # A sandbox may forbid it.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with suppress(ValueError, OSError):  # Each stream is an open file.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with shared_folder():
        server.serve()
