"""PostgreSQL beside MySQL: the sync, an import and a cold like."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.figures import RATE, Figures
from benchmarks.stack import Stack
from benchmarks.timer import Timer
from benchmarks.ways import Ways
from thumbsite.dev.databases import DATABASES

STORING = {
    "Sync": "Sync, changes/s",
    "Import": "Import of random likes, rows/s with start-up",
}


def storing(figures: Figures, *, rows: int, sizes: list[str]) -> None:
    """Each database has a process of its own, since Django knows only one default."""
    for database in DATABASES:
        store = _measure(database, "store", f"--rows={rows}", *sizes)
        for work, name in STORING.items():
            for rate in store[name]:
                figures.add_run(f"{work} on {database}", {RATE: rate})
    for work in STORING:
        figures.compare(f"{work} on postgres", f"{work} on mysql", "× MySQL")


def cold_likes(mysql: Stack, postgres: Stack, figures: Figures, *, rounds: int) -> None:
    ways = [
        Ways(Timer(stack, stack.web, figures, 2, f" on {name}"), sync_seconds=0, members=0)
        for name, stack in {"mysql": mysql, "postgres": postgres}.items()
    ]
    for _ in range(rounds):
        for each in ways:
            each.new_user()
    figures.compare("new_user on postgres", "new_user on mysql", "× MySQL")


def _measure(database: str, *arguments: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples.json")
        command = [sys.executable, "-m", "benchmarks", *arguments, f"--database={database}"]
        with subprocess.Popen([*command, f"--json={path}"], stdout=subprocess.DEVNULL) as child:
            try:
                if child.wait():
                    sys.exit(f"The run on {database} failed.")
            finally:
                child.terminate()  # Which lets it stop its servers.
        return dict(json.loads(path.read_text()))
