"""Rankings: served from Redis, and rebuilt from MySQL by the first read after a sync."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from threading import Lock

from django.utils.translation import gettext_lazy as _

from thumbs.db import stored
from thumbs.errors import RedisUnavailable, ThumbsError
from thumbs.lists import top
from thumbs.redis import keys, rankings
from thumbs.registry import ItemType
from thumbs.values.items import Item
from thumbs.values.times import EPOCH

SIZE = 100
SIZE_WITH_HOOK = 500  # So that a ranking is still full after the hook has hidden some of it.
PERIODS = {"day": 1, "week": 7, "all": 0}  # The days that each covers.

_rebuilding = Lock()


class InvalidPeriod(ThumbsError):
    code = "invalid_period"
    status = 400
    message = _("The period is day, week or all.")


def ranking(item_type: ItemType, period: str, last_day: date) -> top.Top:
    if period not in PERIODS:
        raise InvalidPeriod
    if PERIODS[period] and last_day.year < EPOCH.year - 1:
        return []
    days = [last_day - timedelta(n) for n in range(PERIODS[period])]
    counts = _cached(item_type, days, f"{period}:{last_day}" if days else period)
    return top.in_order((item.id, count) for item, count in counts.items())


def _cached(item_type: ItemType, days: Sequence[date], span: str) -> dict[Item, int]:
    key = keys.ranking(item_type.name, span)
    try:
        if (counts := rankings.read(key).counts) is not None:
            return counts
        with _rebuilding:
            version, counts = rankings.read(key)
            if counts is None:
                counts = _stored(item_type, days)
                with suppress(RedisUnavailable):
                    rankings.fill(key, version, counts)
            return counts
    except RedisUnavailable:
        return _stored(item_type, days)


def _stored(item_type: ItemType, days: Sequence[date]) -> dict[Item, int]:
    """Give the top of the items that exist. Deleted ones keep their counts until the sync."""
    name = item_type.name
    size = asked = SIZE_WITH_HOOK if item_type.visible else SIZE
    while True:
        found = top.of_days(name, days, asked) if days else top.of_all_time(name, asked)
        counts = {Item.of(name, item_id): count for item_id, count in found}
        existing = stored.counts(counts)
        if len(existing) >= size or len(found) < asked:
            return dict([each for each in counts.items() if each[0] in existing][:size])
        asked *= 2
