"""The product and its rivals over HTTP, in alternating rounds."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from benchmarks.figures import Figures
from benchmarks.rivals.on_django import DjangoRivals
from benchmarks.rivals.on_node import NodeRival
from benchmarks.stack import Stack
from benchmarks.timer import Timer
from benchmarks.ways import Ways

NODE = ["express", "fastify"]
DJANGO = ["stock", "vote", "direct", "stock_list"]
# These run on the cluster too.
TABLE = ["token", "service", "jwt", "new_user", "visitor", "cookie", "one_item", "returning"]
READS = ["blog_list", "states", "hot_reads"]
WORKS = [*NODE, *TABLE, "half_rate", "lone", *DJANGO, *READS, "mix", "token_sync", "batch"]
ON_CLUSTER = " on a cluster"

TO_EXPRESS = ["fastify", *TABLE, "stock", "vote", "token_sync", "mix"]
OTHER_RATIOS = [
    ("token", "fastify"),
    ("token", "stock"),
    ("token", "vote"),
    ("direct", "vote"),
    ("one_item", "token"),
    ("blog_list", "stock_list"),
]


def run(
    timer: Timer,
    cluster: Stack | None,
    works: set[str],
    *,
    rounds: int,
    sync_seconds: float,
    members: int,
) -> None:
    timers = [timer]
    if cluster:
        timers.append(replace(timer, stack=cluster, server=cluster.web, suffix=ON_CLUSTER))
    products = [Ways(each, sync_seconds=sync_seconds, members=members) for each in timers]
    with ExitStack() as servers:
        servers.callback(_add_ratios, timer.figures)
        steps = _steps(works, products, servers)
        # Batches come last: they make the table many times larger than the rivals'.
        for part in (works - {"batch"}, works & {"batch"}):
            for _ in range(rounds):
                for work in sorted(part, key=WORKS.index):
                    for step in steps[work]:
                        step()
                for product in products:
                    product.ledger.settle()


def _steps(
    works: set[str], products: list[Ways], servers: ExitStack
) -> dict[str, list[Callable[[], None]]]:
    """Start the rivals that the works need. Give what times each work."""
    steps, timer = {}, products[0].timer
    if works & set(DJANGO):
        django = DjangoRivals(timer)
        servers.enter_context(django.server)
    for work in works:
        if work in NODE:
            node = NodeRival(work, timer)
            servers.enter_context(node.server)
            steps[work] = [node.time]
        elif work in DJANGO:
            steps[work] = [getattr(django, work)]
        else:
            steps[work] = [
                getattr(each, work) for each in (products if work in TABLE else products[:1])
            ]
    return steps


def _add_ratios(figures: Figures) -> None:
    for work in TO_EXPRESS:
        figures.compare(work, "express", "× Express")
        figures.compare(work + ON_CLUSTER, "express", "× Express")
        figures.compare(work + ON_CLUSTER, work, "× one node")
    for work, rival in OTHER_RATIOS:
        for ours, theirs in zip(figures.rates(work), figures.rates(rival), strict=False):
            figures.add(f"{work} / {rival}", ours / theirs)
