"""A busy web worker keeps to a core of its own."""

import os
import sys

import pytest

from tests.waiting import wait_for
from thumbsite import cores, server
from thumbsite.dev.process import Process

pytestmark = pytest.mark.skipif(len(cores.usable()) < 2, reason="There is no choice of cores.")

# It counts as busy while the file `busy` exists.
WORKER = """
import itertools, pathlib, sys, time
from thumbsite import cores
folder, many = pathlib.Path(sys.argv[1]), itertools.count(step=10**6)
cores._switches = lambda: next(many) if (folder / "busy").exists() else 0
cores.settle(folder)
time.sleep(600)
"""


def places(*workers):
    return sorted(sorted(os.sched_getaffinity(worker.pid)) for worker in workers)


def test_workers_keep_apart_while_busy_and_a_replacement_takes_the_free_core(tmp_path):
    command = [sys.executable, "-c", WORKER, str(tmp_path)]
    apart = [[core] for core in cores.usable()[:2]]
    (tmp_path / "busy").touch()
    with Process("a", tmp_path, command) as first, Process("b", tmp_path, command) as second:
        wait_for(lambda: places(first, second) == apart)
        first.start()  # Which kills the earlier one.
        wait_for(lambda: places(first, second) == apart)
        (tmp_path / "busy").unlink()
        wait_for(lambda: places(first, second) == [cores.usable()] * 2)


def test_a_worker_starts_where_it_cannot_claim_a_core(tmp_path):
    assert server._load(tmp_path / "removed", "os.getpid") is os.getpid
