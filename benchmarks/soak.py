"""A long run of mixed requests on skewed items, with the shipped settings."""

from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

from benchmarks.figures import Figures
from benchmarks.ledger import Ledger, expect
from benchmarks.stack import Stack, family
from benchmarks.wrk import wrk
from thumbs.sync.compensate import Compensator

SAMPLES = 60


def run(stack: Stack, figures: Figures, *, seconds: float) -> None:
    ledger = Ledger()
    memory = {part: [] for part in (stack.web, stack.worker, stack.beat)}
    with ThreadPoolExecutor() as pool:
        options = {"tokens": stack.tokens_file, "items": stack.blogs, "skew": 4}
        load = pool.submit(wrk, stack.web, "mixed", seconds=seconds, **options)
        while not load.done():
            for part, samples in memory.items():
                samples.append(sum(each.memory_info().rss for each in family(part)) / 1e6)
            wait([load], seconds / SAMPLES)
    result = load.result()
    figures.add("Requests", result.ok + result.failed)
    figures.add("Failed requests", result.failed)
    figures.add("Requests/s", result.rate)
    figures.add("p99 ms", result.p99_ms)
    figures.add("Writes that changed state", result.changed)
    for part, samples in memory.items():
        fifth = len(samples) // 5
        figures.add(
            f"{part.name} memory in the second fifth, MB", median(samples[fifth : 2 * fifth])
        )
        figures.add(f"{part.name} memory in the last fifth, MB", median(samples[-fifth:]))

    ledger.settle(result.net)
    expect("Items whose counts disagree", Compensator(repair=False).run().drifted, 0)
    figures.add("Likes stored, exactly those acknowledged", ledger.likes)
