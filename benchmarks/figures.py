"""Collecting measurements, and showing their medians and spread."""

import json
import sys
from collections import defaultdict
from operator import truediv
from pathlib import Path
from statistics import median

RATE = "A second"


class Figures:
    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)
        self.runs: dict[str, dict[str, list[float]]] = {}  # The same, by work and column.

    def add(self, name: str, value: float) -> None:
        self.samples[name].append(value)
        print(f"  {name}: {_number(value)}", file=sys.stderr, flush=True)

    def add_run(self, work: str, cells: dict[str, float]) -> None:
        for column, value in cells.items():
            self.runs.setdefault(work, {}).setdefault(column, []).append(value)
        shown = ", ".join(f"{column} {_number(value)}" for column, value in cells.items())
        print(f"  {work}: {shown}", file=sys.stderr, flush=True)

    def rates(self, work: str) -> list[float]:
        return self.runs.get(work, {}).get(RATE, [])

    def compare(self, work: str, rival: str, column: str) -> None:
        """Add the ratio of two works' rates for each round, if both ran."""
        if self.rates(work) and self.rates(rival):
            self.runs[work][column] = list(map(truediv, self.rates(work), self.rates(rival)))

    def ratio(self, name: str, of: str, to: str) -> None:
        """Add the ratio of two figures for each round that has both."""
        for upper, lower in zip(self.samples.get(of, ()), self.samples.get(to, ()), strict=False):
            self.samples[name].append(upper / lower)

    def tables(self) -> str:
        found = dict.fromkeys(column for cells in self.runs.values() for column in cells)
        columns = sorted(found, key=lambda column: (column != RATE, not column.startswith("×")))
        runs = [
            [work, *(_cell(column, cells.get(column)) for column in columns)]
            for work, cells in self.runs.items()
        ]
        others = [
            [name, *map(_number, (median(values), min(values), max(values)))]
            for name, values in self.samples.items()
        ]
        tables = (["Work", *columns], runs), (["Figure", "Median", "Lowest", "Highest"], others)
        return "\n\n".join(_table(head, rows) for head, rows in tables if rows)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.runs | self.samples, indent=1, ensure_ascii=False) + "\n")


def _table(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(
        f"| {first.ljust(widths[0])} | {' | '.join(map(str.rjust, rest, widths[1:]))} |"
        for first, *rest in (head, rule, *rows)
    )


def _cell(column: str, values: list[float] | None) -> str:
    """Show the median. A rate or a ratio has its lowest and highest too."""
    if not values:
        return ""
    middle = _number(median(values))
    if len(values) > 1 and (column == RATE or column.startswith("×")):
        return f"{middle} ({_number(min(values))}–{_number(max(values))})"
    return middle


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 3):.3g}"
