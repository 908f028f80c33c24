"""Keeping each busy web worker on a core of its own, on Linux.

A worker's threads take turns at the interpreter. On one core a turn is a plain switch; across
cores it is an interrupt and a cold cache. A worker that takes few turns, as with light traffic or
large batches, does better on whichever core is idle.
"""

import fcntl
import os
import resource
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

PERIOD = 0.2
BUSY_SWITCHES = 600  # In one period. About a thousand requests a second make that many.


def usable() -> list[int]:
    """Give the cores that this process may run on, or none where it cannot choose, as on macOS."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def settle(folder: Path) -> None:
    """Take a core that no other worker in the folder has. Call it before any thread starts."""
    if (core := _claim(folder)) is not None:
        # A thread that wakes gains nothing by preempting the one that has the interpreter.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        Thread(target=_follow_load, args=([core], usable()), name="cores", daemon=True).start()


def _claim(folder: Path) -> int | None:
    """A claim is a file lock, so the replacement of a dead worker gets the core that it left."""
    for core in usable():
        lock = os.open(folder / f"core-{core}", os.O_CREAT | os.O_RDWR, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return core
        os.close(lock)
    return None


def _follow_load(own: list[int], every: list[int]) -> None:
    current = every
    while True:
        before = _switches()
        time.sleep(PERIOD)
        wanted = own if _switches() - before > BUSY_SWITCHES else every
        if wanted != current:
            current = wanted
            for thread in Path("/proc/self/task").iterdir():
                with suppress(OSError):  # It has ended, or a sandbox forbids this.
                    os.sched_setaffinity(int(thread.name), wanted)


def _switches() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
