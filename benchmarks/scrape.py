"""Reading the product's own metrics."""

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
