"""Each type's likes per day, for the admin's chart. Summing a busy day's items takes too long.

A total lives in the row of the week that ends with its day, which `weeks.follow` makes and locks.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date, timedelta

from django.db.models import F, Sum
from django.utils import timezone

from thumbs.db import stored
from thumbs.db.locks import writing
from thumbs.models import DailyCount, Week
from thumbs.values.items import Item

KEPT = timedelta(days=32)  # The chart's 30, in any time zone. Older totals are left to go stale.

Change = tuple[Item, date, int]


def add(changes: Iterable[Change]) -> None:
    """Take in changes to daily counts. Call it in their transaction, after `weeks.follow`."""
    totals: Counter[tuple[str, date]] = Counter()
    first = _first_day()
    for item, day, likes in changes:
        if day >= first:
            totals[item.type, day] += likes
    for (type_name, day), likes in sorted(totals.items()):
        if likes:
            week = Week.objects.filter(item_type=type_name, day=day)
            week.update(last_day_likes=F("last_day_likes") + likes)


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
    for key in Week.objects.filter(day__gte=_first_day()).values("item_type", "day"):
        with writing():
            week = Week.objects.select_for_update().get(**key)
            found = DailyCount.objects.filter(**key, count__gt=0).aggregate(
                likes=Sum("count", default=0)
            )
            week.last_day_likes = found["likes"]
            week.save(update_fields=["last_day_likes"])


def _first_day() -> date:
    return timezone.now().date() - KEPT
