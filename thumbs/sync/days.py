"""Each type's likes per day, for the admin's chart. Summing a busy day's items takes too long."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from thumbs.db import rankings, stored
from thumbs.models import DailyCount, DayTotal
from thumbs.registry import all_types
from thumbs.values.items import Item

KEPT = timedelta(days=32)  # The chart's 30, in any time zone.

# An item, the day whose count or score changed, and how many likes came (or went, if negative).
# With None for a day, any of its days or its group may have changed.
Change = tuple[Item, date | None, int]


def add(changes: Iterable[Change]) -> None:
    """Take in changes to daily counts. Call it in their transaction, under `rankings.lock`."""
    totals: Counter[tuple[str, date]] = Counter()
    first = _first_day()
    for item, day, likes in changes:
        if day and day >= first:
            totals[item.type, day] += likes
    rankings.add_to_day_totals(totals)


def without(items: Collection[Item]) -> list[Change]:
    """Give what `add` must be told once the items' daily counts are deleted."""
    recent = DailyCount.objects.filter(day__gte=_first_day())
    return [
        (Item.of(item_type.name, row.item_id), row.day, -row.count)
        for item_type, ids in stored.by_type(items).items()
        for row in recent.filter(item_type=item_type.name, item_id__in=ids)
    ]


def sum_again() -> None:
    """Repair the totals, which drift when daily counts are changed outside the sync."""
    first = _first_day()
    DayTotal.objects.filter(day__lt=first).delete()
    for name in (each.name for each in all_types()):
        for day in _errors(name, day__gte=first):  # Or else the sync came between the two reads.
            with transaction.atomic():
                rankings.lock()
                rankings.add_to_day_totals({(name, day): _errors(name, day=day).get(day, 0)})


def _errors(type_name: str, **days: date) -> dict[date, int]:
    """Give what each wrong total lacks."""
    counts = DailyCount.objects.filter(item_type=type_name, count__gt=0, **days)
    lacking = Counter(dict(counts.values_list("day").annotate(likes=Sum("count"))))
    totals = DayTotal.objects.filter(item_type=type_name, **days)
    lacking.subtract(dict(totals.values_list("day", "likes")))
    return {day: likes for day, likes in lacking.items() if likes}


def _first_day() -> date:
    return timezone.now().date() - KEPT
