"""Timing one run of wrk, with what it cost each process."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.figures import RATE, Figures
from benchmarks.stack import Stack
from benchmarks.wrk import Run, wrk
from thumbsite.dev.app import Web


@dataclass
class Timer:
    stack: Stack
    server: Web
    figures: Figures
    seconds: float
    suffix: str = ""  # Of each work's name.

    @property
    def brief(self) -> float:
        """The seconds for a run that varies little: plain reads, or one connection."""
        return self.seconds / 2

    def send(self, kind: str, callers: Sequence[str], **options: Any) -> Run:
        defaults = {"items": self.stack.blogs, "seconds": self.seconds}
        return wrk(self.server, kind, callers, **(defaults | options))

    def time(
        self, work: str, kind: str, callers: Sequence[str], *, each: int = 1, **options: Any
    ) -> Run:
        """Send, and note the figures. A request counts as `each` operations."""
        cpu, lookups = self.stack.cpu_seconds(self.server), self.stack.lookups()
        run = self.send(kind, callers, **options)
        cpu = {part: now - cpu[part] for part, now in self.stack.cpu_seconds(self.server).items()}
        cpu["wrk"] = run.cpu_seconds
        done = run.ok * each
        cells = {
            RATE: run.rate * each,
            **{f"{part} µs": seconds / done * 1e6 for part, seconds in cpu.items()},
            "Lookups": (self.stack.lookups() - lookups) / done,
            "p50 ms": run.p50_ms,
            "p99 ms": run.p99_ms,
            "Failed": run.failed,
        }
        if run.writes:
            cells["% changed"] = 100 * run.changed / run.writes
        self.figures.add_run(work + self.suffix, cells)
        return run
