"""The tally to which web processes report the reads of their hot items, a sorted set a minute."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import chain

from django.utils import timezone

from thumbs.redis import keys
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.script import Script
from thumbs.values.times import EPOCH

SIZE = 100
_MINUTE = timedelta(minutes=1)
_TTL = 120

_report = Script("report_reads")


def report(reads: Counter[str]) -> None:
    top = chain.from_iterable(reads.most_common(SIZE))
    send(_report((keys.hot_reads(_minute()),), (_TTL, SIZE, *top)))


def since() -> datetime:
    """Give the time from which `reads()` counts: the start of the minute before this one."""
    return EPOCH + (_minute() - 1) * _MINUTE


def reads() -> Counter[str]:
    now = _minute()
    tally: Counter[str] = Counter()
    for flat in send_many(
        [("ZRANGE", keys.hot_reads(minute), 0, -1, "WITHSCORES") for minute in (now - 1, now)]
    ):
        tally.update(dict(zip(flat[::2], map(int, flat[1::2]), strict=True)))
    return tally


def _minute() -> int:
    return (timezone.now() - EPOCH) // _MINUTE
