"""The tallies in Prometheus's form, for a project that has prometheus_client."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from prometheus_client import REGISTRY
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from thumbs.ops.metrics import Histogram, Row, families, snapshot

_Totals = dict[tuple[str, ...], list[float]]  # By label values.


def export(rows: Iterable[Row]) -> Iterator[Metric]:
    """Add up the snapshots of any number of processes."""
    totals: dict[str, _Totals] = {name: {} for name in families}
    for name, values, numbers in rows:
        total = totals[name].setdefault(tuple(values), [0] * len(numbers))
        total[:] = map(sum, zip(total, numbers, strict=True))
    return (_metric(name, found) for name, found in totals.items())


def _metric(name: str, totals: _Totals) -> Metric:
    family = families[name]
    if isinstance(family, Histogram):
        histogram = HistogramMetricFamily(name, family.meaning, labels=family.label_names)
        bounds = [*map(floatToGoString, family.buckets), "+Inf"]
        for values, (*counts, seconds) in totals.items():
            buckets = list(zip(bounds, accumulate(counts), strict=True))
            histogram.add_metric(values, buckets, seconds)
        return histogram
    counter = CounterMetricFamily(name, family.meaning, labels=family.label_names)
    for values, (count,) in totals.items():
        counter.add_metric(values, count)
    return counter


class _ThisProcess(Collector):
    """For a host project that exports prometheus_client's default registry."""

    def collect(self) -> Iterator[Metric]:
        return export(snapshot())


REGISTRY.register(_ThisProcess())
