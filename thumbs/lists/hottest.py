"""The items that were read and changed most in this minute and the one before."""

from collections import Counter
from contextlib import suppress

from thumbs import stored
from thumbs.errors import RedisUnavailable
from thumbs.live import hot
from thumbs.models import SliceLog
from thumbs.states import HotItem
from thumbs.through.local import local_counts


def hottest(limit: int) -> list[HotItem]:
    reads = local_counts.unreported()
    with suppress(RedisUnavailable):
        reads += hot.reads()
    writes: Counter[str] = Counter()
    for heat in SliceLog.objects.filter(sealed_at__gte=hot.since()).values_list("hottest"):
        writes.update(*heat)
    items = sorted(reads | writes, key=lambda item: (-reads[item] - writes[item], item))
    return [HotItem(*stored.split(item), reads[item], writes[item]) for item in items[:limit]]
