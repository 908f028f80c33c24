"""A long run of mixed requests from every kind of caller, on skewed items, with the sync on."""

import random
from concurrent.futures import ThreadPoolExecutor, wait
from math import ceil
from statistics import median

from benchmarks.callers import Callers, member, strangers
from benchmarks.figures import Figures
from benchmarks.ledger import Ledger, expect
from benchmarks.stack import Stack, family
from benchmarks.wrk import SKEW, Run, wrk

LEG_SECONDS = 60  # Each leg has new JWTs and new users.
CALLERS_A_SECOND = 200  # Of each kind, for a leg.
SAMPLES = 60


def run(stack: Stack, figures: Figures, *, seconds: float, members: int) -> None:
    ledger, callers = Ledger(stack), Callers(stack)
    memory = {part: [] for part in (stack.web, stack.worker, stack.beat)}
    count = ceil(seconds / LEG_SECONDS)
    legs: list[Run] = []
    for _ in range(count):
        everyone = _everyone(callers, members, ceil(CALLERS_A_SECOND * seconds / count))
        options = {"seconds": seconds / count, "items": stack.blogs, "skew": SKEW}
        with ThreadPoolExecutor() as pool:
            load = pool.submit(wrk, stack.web, "soak", everyone, **options)
            while not load.done():
                for part, samples in memory.items():
                    samples.append(sum(each.memory_info().rss for each in family(part)) / 1e6)
                wait([load], seconds / SAMPLES)
        legs.append(load.result())

    total = Run(*map(sum, zip(*legs, strict=True)))
    figures.add("Requests", total.ok + total.failed)
    figures.add("Failed requests", total.failed)
    figures.add("Requests/s", total.rate)
    figures.add("p99 ms, in the worst minute", max(leg.p99_ms for leg in legs))
    figures.add("Writes that changed state", total.changed)
    for part, samples in memory.items():
        for fifth in range(5):
            span = samples[len(samples) * fifth // 5 : ceil(len(samples) * (fifth + 1) / 5)]
            figures.add(f"{part.name} memory in fifth {fifth + 1}, MB", median(span))

    ledger.add(total.net)
    ledger.settle()
    stack.manage("compensate_thumbs")
    ((drifted,),) = stack.query("SELECT SUM(repaired) FROM thumbs_compensation")
    expect("Items whose counts disagree", int(drifted), 0)
    figures.add("Likes stored, exactly those acknowledged", ledger.likes)


def _everyone(callers: Callers, members: int, each: int) -> list[str]:
    """Give as many callers of each kind, shuffled."""
    everyone = [
        *callers.crowd(members, each),
        *callers.browsers(strangers(each)),
        *callers.through_service(member(random.randrange(members)) for _ in range(each)),
        *random.choices(callers.tokens(), k=each),
        *random.choices(callers.cookies, k=each),
    ]
    random.shuffle(everyone)
    return everyone
