"""Keeping the counts, the daily counts, the boards and the mirror columns equal to the rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

from django.conf import settings

from thumbs import reactions
from thumbs.conf import conf
from thumbs.db import rankings, shared_settings, stored, tallies
from thumbs.models import StaleMirror
from thumbs.redis.keys import by_shard
from thumbs.registry import all_types
from thumbs.sync import boards, days
from thumbs.sync.cursors import locked
from thumbs.values.items import Item
from thumbs.values.times import QUARTER_MS, from_ms

# An item, the time of its likes in ms, their reaction, and how many came (or went, if negative).
Delta = tuple[Item, int, str, int]

MIRRORED_AT_ONCE = 5_000
_TIME_ZONE, _MIRROR = "time_zone", "count_field."


def add(deltas: Iterable[Delta], *, rank_later: bool = False) -> None:
    """Change the counts by rows that were inserted or deleted."""
    zone = ZoneInfo(_shared()[_TIME_ZONE])
    day_of_quarter = cache(lambda n: from_ms(n * QUARTER_MS).astimezone(zone).date())
    palettes = reactions.shared_palettes()
    likes: dict[tuple[Item, date, str], int] = defaultdict(int)
    for item, liked_ms, reaction, delta in deltas:
        likes[item, day_of_quarter(liked_ms // QUARTER_MS), reaction] += delta
    totals: dict[Item, list[int]] = defaultdict(lambda: [0, 0])  # Of the count and the score.
    daily: dict[tuple[Item, date], list[int]] = defaultdict(lambda: [0, 0])
    others: dict[tuple[Item, str], int] = defaultdict(int)
    for (item, day, reaction), delta in likes.items():
        palette = palettes.get(item.type)
        for sums in (totals[item], daily[item, day]):
            sums[0] += delta
            sums[1] += delta * (palette.weights.get(reaction, 1) if palette else 1)
        if reaction:
            others[item, reaction] += delta

    tallies.add_to_totals(totals)
    tallies.add_to_days(daily)
    tallies.add_to_reactions(others)
    _mirror([item for item, sums in totals.items() if any(sums)])
    changes = [(*key, sums[0]) for key, sums in daily.items() if any(sums)]
    _rank(changes, later=rank_later)


def recount(items: Collection[Item]) -> None:
    """Make the items' counts anew from their rows."""
    if not items:
        return
    listed, old_likes = list(items), days.without(items)
    later = conf().direct  # A deletion in a host's transaction must not hold the rankings' lock.
    tallies.drop(listed)
    add(tallies.count_rows(listed), rank_later=later)
    _mirror(listed)  # Those with no rows too.
    _rank([*old_likes, *((item, None, 0) for item in listed)], later=later)


def _rank(changes: Sequence[days.Change], *, later: bool) -> None:
    (rankings.note_unranked if later else boards.take_in)(changes)


def impose_time_zone() -> None:
    """Have every process count days in this one's TIME_ZONE from now on."""
    shared_settings.overrule(_TIME_ZONE, settings.TIME_ZONE)


def catch_up_mirrors() -> None:
    """Set the mirror columns that a process without their `count_field` could not."""
    _shared()
    for name in _mirrored():
        stale = StaleMirror.objects.filter(item_type=name)
        while ids := list(stale.values_list("item_id", flat=True)[:MIRRORED_AT_ONCE]):
            for shard, own in by_shard(Item.of(name, each) for each in ids).items():
                with locked(shard, own):
                    stale.filter(item_id__in=[item.id for item in own]).delete()
                    _mirror(own)


def forget_dropped_mirrors() -> None:
    """Stop keeping track for the types that this process has, but with no mirror column."""
    plain = [each.name for each in all_types() if not each.mirrors]
    shared_settings.withdraw([_MIRROR + name for name in plain])
    StaleMirror.objects.filter(item_type__in=plain).delete()


def _mirrored() -> list[str]:
    return [each.name for each in all_types() if each.mirrors]


def _shared() -> dict[str, str]:
    mirrors = {_MIRROR + name: "" for name in _mirrored()}
    return shared_settings.merge({_TIME_ZONE: settings.TIME_ZONE, **mirrors})


def _mirror(items: Collection[Item]) -> None:
    for item_type, ids in stored.by_type(items).items():
        if item_type.mirrors:
            tallies.mirror(item_type, ids)
        elif _MIRROR + item_type.name in _shared():
            StaleMirror.objects.bulk_create(
                [StaleMirror(item_type=item_type.name, item_id=each) for each in ids],
                ignore_conflicts=True,
            )
