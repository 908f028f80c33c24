"""Likes per day, laid out as bars."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from math import inf
from time import monotonic
from typing import NamedTuple

from django.db.models import Count, Sum
from django.utils import timezone

from thumbs.models import DailyCount
from thumbs.registry import all_types
from thumbs.values.times import day_of

DAYS = 30
GRID_LINES = 4
# A day's total is a sum over its items. A large one is kept, and a request sums only so long.
LARGE = 1000
KEPT_SECONDS = 300
SUMMING_SECONDS = 0.15


class Total(NamedTuple):
    likes: int
    summed_at: float


class Bar(NamedTuple):
    day: date
    likes: int | None  # None until the day has been summed.
    percent: float


@dataclass
class Chart:
    bars: list[Bar]
    scale: list[int]  # From the top.
    total: int
    complete: bool


# In the process, not in Django's cache, which may be a Redis that is down.
_kept: dict[date, Total] = {}


def likes_per_day() -> Chart:
    today = day_of(timezone.now())
    totals = _totals([today - timedelta(days=n) for n in range(DAYS)])
    known = [likes for likes in totals.values() if likes is not None]
    steps = (digit * 10**power for power in count() for digit in (1, 2, 3, 5))
    step = next(step for step in steps if step * GRID_LINES >= max(known))
    top = step * GRID_LINES
    return Chart(
        bars=[Bar(day, likes, 100 * (likes or 0) / top) for day, likes in sorted(totals.items())],
        scale=list(range(top, -1, -step)),
        total=sum(known),
        complete=len(known) == DAYS,
    )


def _totals(days: list[date]) -> dict[date, int | None]:
    """Sum the days that were summed longest ago first, and at least one."""
    global _kept  # noqa: PLW0603
    kept = {day: total for day, total in _kept.items() if day in days}
    totals = {day: kept[day].likes if day in kept else None for day in days}
    rows = DailyCount.objects.filter(item_type__in=[each.name for each in all_types()])
    now = monotonic()
    ages = {day: now - kept[day].summed_at if day in kept else inf for day in days}
    for day in sorted(days, key=ages.__getitem__, reverse=True):
        if ages[day] < KEPT_SECONDS:
            break
        found = rows.filter(day=day).aggregate(items=Count("*"), likes=Sum("count", default=0))
        totals[day] = found["likes"]
        if found["items"] < LARGE:
            kept.pop(day, None)
            continue
        kept[day] = Total(found["likes"], now)
        if monotonic() - now > SUMMING_SECONDS:
            break
    _kept = kept
    return totals
