"""Reading the product's own metrics and probes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.stack import Stack


def redis_calls(stack: Stack) -> dict[str, float]:
    """Give the web server's Redis round trips so far, by their upper bound in seconds."""
    headers = {"Authorization": f"Bearer {stack.env['METRICS_TOKEN']}"}
    page = httpx.get(f"{stack.web.url}/metrics", headers=headers, trust_env=False)
    return {
        sample.labels["le"]: sample.value
        for family in text_string_to_metric_families(page.raise_for_status().text)
        for sample in family.samples
        if sample.name == "thumbs_redis_call_seconds_bucket"
    }


@contextmanager
def watching_lag(stack: Stack) -> Iterator[list[float]]:
    """Collect the age of the oldest unsynced change, twice a second."""
    lags, over = [0.0], Event()

    def watch() -> None:
        while not over.wait(0.5):
            lags.append(web.get("/readyz").json().get("lag_seconds") or 0)

    with (
        httpx.Client(base_url=stack.web.url, timeout=30, trust_env=False) as web,
        ThreadPoolExecutor() as pool,
    ):
        watcher = pool.submit(watch)
        try:
            yield lags
        finally:
            over.set()
        watcher.result()
