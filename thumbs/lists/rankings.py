"""Rankings: served from Redis, and rebuilt from MySQL by the first read after a sync."""

from contextlib import suppress
from datetime import date
from threading import Lock

from django.utils.translation import gettext_lazy as _

from thumbs.db import stored
from thumbs.db.rankings import Top, of_all_time, of_day
from thumbs.errors import RedisUnavailable, ThumbsError
from thumbs.redis import keys, rankings
from thumbs.registry import ItemType
from thumbs.sync import weeks
from thumbs.values.items import Item
from thumbs.values.times import EPOCH

SIZE = 100
SIZE_WITH_HOOK = 500  # So that a ranking is still full after the hook has hidden some of it.
PERIODS = ("day", "week", "all")

_rebuilding = Lock()


class InvalidPeriod(ThumbsError):
    code = "invalid_period"
    status = 400
    message = _("The period is day, week or all.")


def ranking(item_type: ItemType, period: str, day: date) -> Top:
    if period not in PERIODS:
        raise InvalidPeriod
    if period != "all" and day.year < EPOCH.year - 1:
        return []
    top = [(item.id, count) for item, count in _cached(item_type, period, day).items()]
    return sorted(top, key=lambda each: (-each[1], each[0]))


def _cached(item_type: ItemType, period: str, day: date) -> dict[Item, int]:
    key = keys.ranking(item_type.name, period if period == "all" else f"{period}:{day}")
    try:
        if (counts := rankings.read(key).counts) is not None:
            return counts
        with _rebuilding:
            version, counts = rankings.read(key)
            if counts is None:
                counts = _stored(item_type, period, day)
                with suppress(RedisUnavailable):
                    rankings.fill(key, version, counts)
            return counts
    except RedisUnavailable:
        return _stored(item_type, period, day)


def _stored(item_type: ItemType, period: str, day: date) -> dict[Item, int]:
    """Give the top of the items that exist. Deleted ones keep their counts until the sync."""
    name = item_type.name
    size = SIZE_WITH_HOOK if item_type.hides else SIZE
    for asked in (size, weeks.DEPTH):
        counts = {Item.of(name, each): count for each, count in _top(name, period, day, asked)}
        existing = stored.counts(counts)
        if len(existing) >= size or len(counts) < asked:
            break
    return dict([each for each in counts.items() if each[0] in existing][:size])


def _top(type_name: str, period: str, day: date, size: int) -> Top:
    if period == "all":
        return of_all_time(type_name, size)
    return (of_day if period == "day" else weeks.top)(type_name, day, size)
