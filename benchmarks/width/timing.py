"""Timing the table of calls at both sizes."""

import re
import time
from collections.abc import Callable
from statistics import median_low

from benchmarks.figures import Figures
from benchmarks.stack import Stack
from benchmarks.width.calls import After, Calls
from benchmarks.width.data import Data

SECONDS = 0.1  # A call is repeated for so long, or until it has enough samples.
LONG = 0.4  # Seconds. A shorter call runs at least twice, since the first may load code.


def run(stack: Stack, figures: Figures, *, rows: int, matching: str, samples: int) -> None:
    data, usual = Data(), {}
    for size in rows // 10, rows:
        data.grow(size)
        for name, call in Calls(stack, data).table().items():
            if not re.search(matching, name):
                continue
            ms = _seconds(call, samples) * 1000
            if name in usual:
                cells = {"× usual": ms / usual[name], "Usual ms": usual[name], "Tenfold ms": ms}
                figures.add_run(name, cells)
            usual[name] = ms


def _seconds(call: Callable[[], object] | After, samples: int) -> float:
    prepare, timed = call if isinstance(call, After) else After(tuple, lambda _: call())
    times, begun = [], time.perf_counter()
    while len(times) < samples:
        prepared, started = prepare(), time.perf_counter()
        timed(prepared)
        times.append(time.perf_counter() - started)
        if time.perf_counter() - begun > (SECONDS if len(times) > 1 else LONG):
            break
    return median_low(times)
