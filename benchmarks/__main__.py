"""Run a benchmark on private servers, and print its figures: `python -m benchmarks`."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import django

from benchmarks import compare, databases, live, soak, upgrade
from benchmarks.chart import chart
from benchmarks.figures import Figures
from benchmarks.rivals import on_node
from benchmarks.stack import ClusterStack, OtherStack, Stack
from benchmarks.timer import Timer
from benchmarks.width.stack import WideStack
from thumbsite.dev.databases import DATABASES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    suites = ["compare", "soak", "live", "upgrade", "databases"]
    suites += ["scale", "store", "rankings", "width"]
    add("suite", nargs="?", choices=suites, default="compare")
    add("--database", choices=[*DATABASES, "sqlite"], default="mysql", help="default: %(default)s")
    add("--users", type=int, default=20_000, help="local accounts; default: %(default)s")
    add("--blogs", type=int, default=10_000, help="default: %(default)s")
    add("--members", type=int, default=1_000_000, help="a host's users, in the mix and the soak")
    add("--seconds", type=float, help="of each run; default: 2, and 600 for soak")
    add(
        "--rows",
        type=int,
        default=2_000_000,
        help="of the large table; store uses a fifth, and width a tenth",
    )
    add("--streams", type=int, default=10_000, help="live: the open ones; default: %(default)s")
    add("--json", type=Path, help="write every sample to this file")
    add = parser.add_argument_group("compare").add_argument
    works = compare.WORKS
    add("--only", nargs="+", choices=works, default=works, metavar="NAME", help=" ".join(works))
    add("--rounds", type=int, default=3, help="default: %(default)s")
    add("--sync-seconds", type=float, default=10, help="of token_sync and mix; default: one beat")
    add("--cluster", action="store_true", help=f"also on 3 primaries: {' '.join(compare.TABLE)}")
    add("--against", type=Path, metavar="CHECKOUT", help="also time another checkout's product")
    add("--rate", type=float, help="likes a second in token_sync and sustained; default: no limit")
    add("--chart", type=Path, help="write an SVG chart to this file")
    add = parser.add_argument_group("width").add_argument
    add("--direct", action="store_true", help="in direct mode, as SQLite always is")
    add("--matching", default="", metavar="REGEX", help="time only the calls with such names")
    add("--samples", type=int, default=15, help="the most of each call; default: %(default)s")
    options = parser.parse_args()
    if options.suite != "width" and (options.direct or options.database == "sqlite"):
        parser.error("--direct and --database sqlite need the suite width")
    if options.suite != "compare" and (options.chart or options.cluster):
        parser.error("--chart and --cluster need the suite compare")
    if "half_rate" in options.only and "token" not in options.only:
        parser.error("half_rate needs token, whose rate it halves")
    return options


def runnable(works: set[str]) -> set[str]:
    if works.isdisjoint(compare.NODE):
        return works
    if on_node.has_node():
        on_node.install()
        return works
    print(f"Express and Fastify are skipped: they need Node {on_node.OLDEST_NODE} and npm.")
    return works.difference(compare.NODE)


def measure(options: argparse.Namespace, figures: Figures, cleanup: ExitStack) -> None:
    def start(kind: Callable[..., Stack], database: str = options.database) -> Stack:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="thumbsite-bench-"))
        stack = kind(Path(folder), users=options.users, blogs=options.blogs, database=database)
        cleanup.enter_context(stack.running())
        return stack

    if options.suite == "databases":
        sizes = [f"--{name}={vars(options)[name]}" for name in ("users", "blogs")]
        databases.storing(figures, rows=options.rows, sizes=sizes)
        both = start(Stack, "mysql"), start(Stack, "postgres")
        databases.cold_likes(*both, figures, rounds=options.rounds)
        return
    stack = start(partial(WideStack, direct=options.direct) if options.suite == "width" else Stack)
    if options.suite == "compare":
        others = {compare.ON_CLUSTER: start(ClusterStack)} if options.cluster else {}
        if options.against:
            others[compare.ON_OTHER] = start(partial(OtherStack, checkout=options.against))
        compare.run(
            Timer(stack, stack.web, figures, options.seconds or 2),
            others,
            runnable(set(options.only)),
            rounds=options.rounds,
            sync_seconds=options.sync_seconds,
            members=options.members,
            rate=options.rate,
        )
    elif options.suite == "upgrade":
        upgrade.run(stack, figures, rows=options.rows)
    elif options.suite == "live":
        live.run(stack, figures, streams=options.streams, seconds=options.seconds or 3)
    elif options.suite == "soak":
        soak.run(stack, figures, seconds=options.seconds or 600, members=options.members)
    else:
        measure_in_process(options, stack, figures)


def measure_in_process(options: argparse.Namespace, stack: Stack, figures: Figures) -> None:
    """Run a suite that calls the product in this process too."""
    os.environ.clear()
    os.environ.update(stack.env)
    django.setup()
    from benchmarks import rankings, scale, throughput
    from benchmarks.width import timing

    rows = options.rows
    match options.suite:
        case "scale":
            scale.Scale(stack, figures).run(rows)
        case "store":
            throughput.Throughput(stack, figures).run(rows // 5)
        case "rankings":
            rankings.Rankings(stack, figures).run(rows)
        case "width":
            timing.run(
                stack, figures, rows=rows // 10, matching=options.matching, samples=options.samples
            )


def main() -> None:
    options, figures = parse_arguments(), Figures()
    if not shutil.which("wrk"):
        sys.exit("The benchmarks need wrk. On Debian: apt-get install wrk")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ExitStack() as cleanup:
            measure(options, figures, cleanup)
    finally:
        print(figures.tables())
        if options.json:
            figures.save(options.json)
    if options.chart:
        options.chart.write_text(chart(figures))


main()
