"""Each benchmark runs at a tiny size, and checks its own counts. No speed is asserted."""

import json
import shutil
import subprocess
import sys

import pytest

from thumbsite.dev.home import IMPORT_ROOT

pytestmark = pytest.mark.skipif(not shutil.which("wrk"), reason="The benchmarks need wrk.")


@pytest.mark.parametrize(
    ("arguments", "figure"),
    [
        ("compare --rounds 1 --seconds 0.5 --only stock vote single batch", "Single like, /s"),
        ("scale --rows 4000", "Sync, changes/s"),
        ("store --rows 4000", "Sync, changes/s"),
        ("soak --seconds 2", "Likes stored, exactly those acknowledged"),
    ],
)
def test_a_benchmark_runs(tmp_path, arguments, figure):
    samples = tmp_path / "samples.json"
    sizes = ["--users=200", "--blogs=500", f"--json={samples}"]
    command = [sys.executable, "-m", "benchmarks", *arguments.split(), *sizes]
    subprocess.run(command, cwd=IMPORT_ROOT, check=True, timeout=400)
    assert json.loads(samples.read_text())[figure][0] > 0
