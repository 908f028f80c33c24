"""Collecting measurements, and showing their medians and spread."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median


class Figures:
    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)

    def add(self, name: str, value: float) -> None:
        self.samples[name].append(value)
        print(f"  {name}: {_number(value)}", file=sys.stderr, flush=True)

    def median(self, name: str) -> float:
        return median(self.samples[name])

    def ratio(self, name: str, of: str, to: str) -> None:
        """Add the ratio of two figures for each round that has both."""
        for upper, lower in zip(self.samples.get(of, ()), self.samples.get(to, ()), strict=False):
            self.samples[name].append(upper / lower)

    def table(self) -> str:
        lines = ["| Figure | Median | Lowest | Highest |", "|---|--:|--:|--:|"]
        for name, values in self.samples.items():
            cells = map(_number, (median(values), min(values), max(values)))
            lines.append(f"| {name} | {' | '.join(cells)} |")
        return "\n".join(lines)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.samples, indent=1) + "\n")


def _number(value: float) -> str:
    return (
        f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.5g}" if value > 99 else f"{value:.3g}"
    )
