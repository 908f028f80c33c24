"""Giving each web worker a core of its own.

A worker's threads take turns at the interpreter. On one core a turn is a plain switch; across
cores it is an interrupt and a cold cache.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path


def usable() -> list[int]:
    """Give the cores that this process may run on, or none where it cannot choose, as on macOS."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def claim(folder: Path) -> None:
    """Keep this thread, and those that it starts, on a core that no other claim in the folder has.

    The claim is a file lock, so the replacement of a dead worker gets the core that it left.
    """
    for core in usable():
        lock = os.open(folder / f"core-{core}", os.O_CREAT | os.O_RDWR, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.sched_setaffinity(0, {core})
            # A thread that wakes gains nothing by preempting the one that has the interpreter.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            return
        os.close(lock)
