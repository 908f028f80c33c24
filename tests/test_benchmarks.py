"""Each benchmark runs at a tiny size, and checks its own counts. No speed is asserted."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.compare import NODE, ON_CLUSTER, WORKS
from benchmarks.rivals.on_node import has_node
from thumbsite.dev.home import IMPORT_ROOT

pytestmark = pytest.mark.skipif(not shutil.which("wrk"), reason="The benchmarks need wrk.")

counts_lookups = pytest.mark.database("mysql")  # PostgreSQL reports them seconds later.

BRIEFLY = "--rounds=1 --seconds=0.2 --sync-seconds=0.5"


@pytest.fixture
def benchmark(database):
    return lambda folder, arguments: run(folder, f"{arguments} --database={database}")


def run(folder, arguments):
    samples = folder / "samples.json"
    sizes = ["--users=100", "--blogs=500", "--members=3000", f"--json={samples}"]
    command = [sys.executable, "-m", "benchmarks", *arguments.split(), *sizes]
    subprocess.run(command, cwd=IMPORT_ROOT, check=True, timeout=400)
    return json.loads(samples.read_text())


@counts_lookups
def test_every_way_is_answered_and_is_as_warm_or_cold_as_it_claims(benchmark, tmp_path):
    chart = tmp_path / "likes.svg"
    figures = benchmark(tmp_path, f"{BRIEFLY} --chart={chart}")

    for work in set(WORKS) - {"imported", *(() if has_node() else NODE)}:
        assert figures[work]["Failed"] == [0], work
    assert figures["imported"]["A second"][0] > 0  # It makes no requests.
    for work in ("token", "service", "jwt", "one_item"):
        assert figures[work]["Lookups"][0] < 0.1, work
    for work in ("new_user", "returning", "visitor"):
        assert figures[work]["Lookups"][0] >= 1, work
    for work in ("token", "service", "jwt", "cookie", "new_user", "returning"):
        assert figures[work]["% changed"][0] > 50, work
    assert ("× Express" in figures["jwt"]) == has_node()
    assert "A JWT from a browser" in chart.read_text()


@counts_lookups
def test_a_cluster_is_compared_with_one_node(benchmark, tmp_path):
    figures = benchmark(tmp_path, f"{BRIEFLY} --cluster --only returning jwt")

    assert figures[f"jwt{ON_CLUSTER}"]["× one node"][0] > 0
    assert figures[f"returning{ON_CLUSTER}"]["Lookups"][0] >= 1


def test_the_soak_stores_what_it_acknowledged_and_reports_memory(benchmark, tmp_path):
    figures = benchmark(tmp_path, "soak --seconds=2")

    assert figures["Failed requests"] == [0]
    assert figures["Likes stored, exactly those acknowledged"][0] > 0
    assert figures["web memory in fifth 5, MB"][0] > 0


def test_the_rankings_benchmark_runs(benchmark, tmp_path):
    assert benchmark(tmp_path, "rankings --rows=6000")["month, all items, ms"][0] > 0


@pytest.mark.scale_out
def test_every_call_of_the_wide_benchmark_succeeds_at_both_sizes(benchmark, tmp_path):
    figures = benchmark(tmp_path, "width --rows=10000 --samples=1")

    assert {name.partition(":")[0] for name in figures} == {
        "HTTP",
        "Python",
        "Page",
        "Admin",
        "Job",
    }
    assert all(cells["× usual"][0] > 0 for cells in figures.values())


def test_every_open_stream_gets_a_like(benchmark, tmp_path):
    assert benchmark(tmp_path, "live --streams=20 --seconds=0.1")["Open streams"] == [20]


@pytest.mark.parametrize("suite", ["scale", "store"])
def test_a_table_benchmark_runs(benchmark, tmp_path, suite):
    assert benchmark(tmp_path, f"{suite} --rows=4000")["Sync, changes/s"][0] > 0
