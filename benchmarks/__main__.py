"""Run a benchmark on private servers, and print its figures: `python -m benchmarks`."""

import argparse
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks.chart import chart
from benchmarks.figures import Figures
from benchmarks.stack import Stack

# Methods of compare.Comparison, in the order of a round.
CHARTED = ["stock", "single", "vote", "always", "empty"]
WORKS = [*CHARTED, "hot", "skewed", "first", "paced", "states", "lists", "hot_reads", "batch"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "suite", nargs="?", choices=["compare", "scale", "store", "soak"], default="compare"
    )
    parser.add_argument("--users", type=int, default=20_000)
    parser.add_argument("--blogs", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3, help="compare: alternating rounds")
    parser.add_argument("--seconds", type=float, help="of each run; default: 20, and 600 for soak")
    parser.add_argument("--only", nargs="+", choices=WORKS, default=WORKS, help="compare: a part")
    parser.add_argument(
        "--rows", type=int, default=2_000_000, help="scale: the large table's; store uses a fifth"
    )
    parser.add_argument("--json", type=Path, help="write every sample to this file")
    parser.add_argument("--chart", type=Path, help="compare: write an SVG chart to this file")
    options = parser.parse_args()
    if options.chart and (options.suite != "compare" or not set(CHARTED) <= set(options.only)):
        parser.error(f"--chart needs the suite compare, with {' '.join(CHARTED)}")
    return options


def measure(options: argparse.Namespace, figures: Figures) -> None:
    with tempfile.TemporaryDirectory(prefix="thumbsite-bench-") as folder:
        stack = Stack(Path(folder), users=options.users, blogs=options.blogs)
        with stack.running():
            # They need Django to be set up.
            from benchmarks import compare, scale, soak, throughput

            if options.suite == "compare":
                comparison = compare.Comparison(stack, figures, seconds=options.seconds or 20)
                comparison.run(options.rounds, [w for w in WORKS if w in options.only])
            elif options.suite == "scale":
                scale.Scale(stack, figures).run(options.rows)
            elif options.suite == "store":
                throughput.Throughput(stack, figures).run(options.rows // 5)
            else:
                soak.run(stack, figures, seconds=options.seconds or 600)


def main() -> None:
    options, figures = parse_arguments(), Figures()
    if not shutil.which("wrk"):
        sys.exit("The benchmarks need wrk. On Debian: apt-get install wrk")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        measure(options, figures)
    finally:
        print(figures.table())
        if options.json:
            figures.save(options.json)
    if options.chart:
        options.chart.write_text(chart(figures))


main()
