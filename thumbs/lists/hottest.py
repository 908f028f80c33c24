"""The items that were read and changed most in this minute and the one before."""

from collections import Counter
from contextlib import suppress

from thumbs.cache.local import local_counts
from thumbs.errors import RedisUnavailable
from thumbs.models import SliceLog
from thumbs.redis import hot
from thumbs.values.items import Item
from thumbs.values.states import HotItem


def hottest(limit: int) -> list[HotItem]:
    reads = local_counts.unreported()
    with suppress(RedisUnavailable):
        reads += hot.reads()
    writes: Counter[str] = Counter()
    for heat in SliceLog.objects.filter(sealed_at__gte=hot.since()).values_list("hottest"):
        writes.update(*heat)
    items = sorted(reads | writes, key=lambda item: (-reads[item] - writes[item], item))
    return [HotItem(*Item(item).parts, reads[item], writes[item]) for item in items[:limit]]
