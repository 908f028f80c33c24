"""Keeping every week's ranking cheap to read, whichever day it ends with.

A quiet week is summed from its daily counts when it is read. A busy one has leaders: the items that
rank no lower than its cutoff, each with its sum. A changed item is compared with the cutoff, so
most changes write nothing. The cutoff rises when there are too many leaders. When too few are left,
the sync sums the week again.

Every change locks its weeks, so direct writes only note theirs. Some writes take the noted changes
in, and so does any read of leaders or of the days' totals.

A week is named by the ordinal of its last day.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date

from thumbs.conf import conf
from thumbs.db import rankings, stored
from thumbs.db.rankings import Top
from thumbs.errors import RedisInUse
from thumbs.models import DailyCount, UnrankedChange, Week, WeekLeader
from thumbs.redis.keys import shards
from thumbs.sync import days as day_totals
from thumbs.sync.cursors import locked
from thumbs.values.items import Item

QUIET = 5_000  # The most changes in a week that has no leaders.
DEPTH = 1_000  # The first places of a week that are always known.
SLACK = 500  # A cutoff is set this far below them, and moves once it is this far off.
_SPAN = 32  # Changes are handled by spans of this many days, so that a query reads few days.

_Changes = Mapping[int, set[str]]  # Item ids by day.


def top(type_name: str, last_day: date, size: int) -> Top:
    """Give a week's first places, at most DEPTH."""
    is_busy = Week.objects.filter(item_type=type_name, day=last_day, leaders__isnull=False).exists()
    if is_busy:
        catch_up()
    return (rankings.leaders if is_busy else rankings.summed_week)(type_name, last_day, size)


def follow(changed: Iterable[tuple[Item, date]]) -> None:
    """Take in daily counts that changed. Call it in the transaction that changed them."""
    by_type: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for item, day in changed:
        type_name, item_id = item.parts
        by_type[type_name][day.toordinal()].add(item_id)
    for type_name in sorted(by_type):
        _follow(type_name, by_type[type_name])


def take_in(changes: Sequence[day_totals.Change]) -> None:
    """Bring all that the weeks' rows hold in line with changes to daily counts."""
    follow(change[:2] for change in changes)
    day_totals.add(changes)


def take_in_noted() -> None:
    """Call it with every latch held."""
    noted = UnrankedChange.objects.all()
    rows = noted.values_list("item_type", "item_id", "day", "likes")
    take_in([(Item.of(name, item_id), day, likes) for name, item_id, day, likes in rows])
    noted.delete()


def catch_up() -> None:
    if conf().direct and UnrankedChange.objects.exists():
        with suppress(RedisInUse), locked(shards()[0]):
            take_in_noted()


def days_of(items: Collection[Item]) -> set[tuple[Item, date]]:
    """Give what `follow` must be told once the items' daily counts are deleted."""
    return {
        (Item.of(item_type.name, item_id), day)
        for item_type, ids in stored.by_type(items).items()
        for model in (DailyCount, WeekLeader)  # They may disagree, which is why one recounts.
        for item_id, day in model.objects.filter(item_type=item_type.name, item_id__in=ids)
        .exclude(count=0)
        .values_list("item_id", "day")
    }


def _follow(type_name: str, changed: _Changes) -> None:
    by_week: Counter[int] = Counter()
    spans: dict[int, dict[int, set[str]]] = defaultdict(dict)
    for day, ids in changed.items():
        by_week.update(dict.fromkeys(range(day, day + Week.DAYS), len(ids)))
        spans[day // _SPAN][day] = ids
    rankings.count_changes(type_name, by_week)  # From here on, other shards wait.
    busy = rankings.busy_weeks(type_name, by_week, QUIET)
    led = {week.day.toordinal(): week for week in busy if week.leaders is not None}
    growth: Counter[int] = Counter()
    for span in spans.values():
        growth.update(_compare(type_name, span, led))
    for week in busy:
        _settle(week, growth[week.day.toordinal()])
    rankings.count_leaders(type_name, [week for week in busy if growth[week.day.toordinal()]])


def _compare(type_name: str, changed: _Changes, weeks: Mapping[int, Week]) -> Counter[int]:
    """Add, change and drop leaders. Give how many more each week now has."""
    ids_by_week: dict[int, set[str]] = defaultdict(set)
    for day, ids in changed.items():
        for last in weeks.keys() & range(day, day + Week.DAYS):
            ids_by_week[last] |= ids
    if not ids_by_week:
        return Counter()
    listed = sorted(set().union(*ids_by_week.values()))
    first, last = min(ids_by_week), max(ids_by_week)
    old = rankings.counts_between(WeekLeader, type_name, listed, first, last)
    start = first - Week.DAYS + 1
    daily = {item_id: [0] * (last + 1 - start) for item_id in listed}
    for (item_id, day), n in rankings.counts_between(
        DailyCount, type_name, listed, start, last
    ).items():
        daily[item_id][day - start] = n

    put, dropped = {}, []
    for last, ids in ids_by_week.items():
        days = slice(last - first, last - first + Week.DAYS)
        least, last_id = weeks[last].cutoff_count, weeks[last].cutoff_id
        for item_id in ids:
            key, count = (item_id, last), sum(daily[item_id][days])
            if count > least or (count == least and item_id <= last_id):
                if old.get(key) != count:
                    put[key] = count
            elif key in old:
                dropped.append(key)
    rankings.put_leaders(type_name, put)
    rankings.drop_leaders(type_name, dropped)
    growth = Counter(last for _, last in put.keys() - old.keys())
    growth.subtract(last for _, last in dropped)
    return growth


def _settle(week: Week, growth: int) -> None:
    """Move the cutoff of a week that has too few leaders or too many, and note their number."""
    type_name, last, kept = week.item_type, week.day.toordinal(), DEPTH + SLACK
    number = (week.leaders or 0) + growth
    if week.leaders is None or (week.cutoff_count and number < DEPTH):
        best = rankings.summed_week(type_name, week.day, kept)
        rankings.put_leaders(type_name, {(item_id, last): count for item_id, count in best})
    elif number > kept + SLACK:
        best = rankings.leaders(type_name, week.day, number)
        rankings.drop_leaders(type_name, [(item_id, last) for item_id, _ in best[kept:]])
    else:
        week.leaders = number
        return
    week.leaders = min(len(best), kept)
    week.cutoff_id, week.cutoff_count = best[kept - 1] if len(best) >= kept else ("", 0)
    week.save()
