"""PostgreSQL beside MySQL: the sync, an import and a cold like, each in a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.figures import RATE, Figures
from thumbsite.dev.databases import DATABASES

COLD = "new_user"
STORING = {
    "Sync": "Sync, changes/s",
    "Import": "Import of random likes, rows/s with start-up",
}


def run(figures: Figures, *, rows: int, sizes: list[str]) -> None:
    for database in DATABASES:
        store = _measure(database, "store", f"--rows={rows}", *sizes)
        cold = _measure(database, "compare", *sizes, "--only", COLD)[COLD][RATE]
        rates = {work: store[name] for work, name in STORING.items()} | {"Cold like": cold}
        for work, samples in rates.items():
            for rate in samples:
                figures.add_run(f"{work} on {database}", {RATE: rate})
    for work in rates:
        figures.compare(f"{work} on postgres", f"{work} on mysql", "× MySQL")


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
