"""Likes per day, laid out as bars."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from typing import NamedTuple

from django.utils import timezone

from thumbs.models import DayTotal
from thumbs.registry import all_types
from thumbs.sync import boards
from thumbs.values.times import day_of

DAYS = 30
GRID_LINES = 4


class Bar(NamedTuple):
    day: date
    likes: int
    percent: float


@dataclass
class Chart:
    bars: list[Bar]
    scale: list[int]  # From the top.
    total: int


def likes_per_day() -> Chart:
    boards.catch_up()
    today = day_of(timezone.now())
    totals = {today - timedelta(days=n): 0 for n in reversed(range(DAYS))}
    for row in DayTotal.objects.filter(item_type__in=[t.name for t in all_types()], day__in=totals):
        totals[row.day] += max(row.likes, 0)
    steps = (digit * 10**power for power in count() for digit in (1, 2, 3, 5))
    step = next(step for step in steps if step * GRID_LINES >= max(totals.values()))
    top = step * GRID_LINES
    return Chart(
        bars=[Bar(day, likes, 100 * likes / top) for day, likes in totals.items()],
        scale=list(range(top, -1, -step)),
        total=sum(totals.values()),
    )
