"""The product and its rivals over HTTP, in alternating rounds."""

from collections.abc import Callable, Mapping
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
BULK = ["batch", "sustained", "imported"]
WORKS = [
    *NODE,
    *TABLE,
    "half_rate",
    "lone",
    "body",
    "reaction",
    "reaction_query",
    "view",
    *DJANGO,
    *READS,
    "mix",
    "token_sync",
    *BULK,
]
ON_CLUSTER, ON_OTHER = " on a cluster", " on the other checkout"

TO_EXPRESS = ["fastify", *TABLE, "stock", "vote", "token_sync", "mix"]
OTHER_RATIOS = [
    ("token", "fastify"),
    ("token", "stock"),
    ("token", "vote"),
    ("direct", "vote"),
    ("one_item", "token"),
    ("reaction", "token"),
    ("reaction", "body"),
    ("reaction_query", "token"),
    ("view", "jwt"),
    ("imported", "stored"),
    ("blog_list", "stock_list"),
]


def run(
    timer: Timer,
    others: Mapping[str, Stack],
    works: set[str],
    *,
    rounds: int,
    sync_seconds: float,
    members: int,
    rate: float | None,
) -> None:
    """`others` has more stacks of the product to time, by the suffix of their figures."""
    timers = [timer]
    timers += [replace(timer, stack=each, server=each.web, suffix=s) for s, each in others.items()]
    products = [
        Ways(each, sync_seconds=sync_seconds, members=members, rate=rate) for each in timers
    ]
    with ExitStack() as servers:
        servers.callback(_add_ratios, timer.figures)
        steps = _steps(works, products, servers)
        # Batches come last: they make the table many times larger than the rivals'.
        for part in (works - {*BULK}, works & {*BULK}):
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
                getattr(each, work)
                for each in products
                if work in TABLE or each.timer.suffix != ON_CLUSTER
            ]
    return steps


def _add_ratios(figures: Figures) -> None:
    for work in TO_EXPRESS:
        figures.compare(work, "express", "× Express")
        figures.compare(work + ON_CLUSTER, "express", "× Express")
        figures.compare(work + ON_CLUSTER, work, "× one node")
    for work in (*WORKS, "stored"):
        figures.compare(work, work + ON_OTHER, "× the other checkout")
    for work, rival in OTHER_RATIOS:
        for ours, theirs in zip(figures.rates(work), figures.rates(rival), strict=False):
            figures.add(f"{work} / {rival}", ours / theirs)
