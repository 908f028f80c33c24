"""Rankings: served from Redis, and rebuilt from the database by the first read after a sync.

A group's is never cached, since an item can change groups with no sync to outdate it.
"""

from contextlib import suppress
from datetime import date
from threading import Lock

from django.utils.translation import gettext_lazy as _

from thumbs.db import details, groups
from thumbs.errors import RedisUnavailable, ThumbsError
from thumbs.redis import rankings
from thumbs.registry import ItemType
from thumbs.sync import tops
from thumbs.values.details import LONGEST_GROUP
from thumbs.values.items import Item
from thumbs.values.rankings import EVER, PERIODS, Place, Ranking
from thumbs.values.times import EPOCH

SIZE = tops.SIZE
SPARE = 50  # Places that are read if some of the first are gone. Boards have them.
DEEPEST = 1_000

_rebuilding = [Lock() for _ in range(64)]  # Many, so that a slow ranking holds up few others.


class InvalidPeriod(ThumbsError):
    code = "invalid_period"
    status = 400
    message = _("The period is day, week, month, trending or all.")


class NoGroups(ThumbsError):
    code = "no_groups"
    status = 400
    message = _("Items of this type have no groups.")


def ranking(item_type: ItemType, period: str, day: date, group: object = None) -> list[Place]:
    name = groups.name_of(item_type, group)
    if period not in PERIODS:
        raise InvalidPeriod
    if name and not item_type.has_groups:
        raise NoGroups
    wanted = Ranking(item_type.name, period, EVER if period == "all" else day, name)
    if wanted.day.year < EPOCH.year - 1 or not _may_be_group(name):
        return []
    if name:
        return _stored(item_type, wanted)
    places = _cached(item_type, wanted)
    if not item_type.listed:
        return places
    unlisted = {item.id for item in details.unlisted(Item.of(item_type.name, p.id) for p in places)}
    return [place for place in places if place.id not in unlisted]


def _may_be_group(name: str) -> bool:
    """A database refuses to look for NUL or for half a character."""
    return len(name) <= LONGEST_GROUP and not any(
        c == "\0" or "\ud800" <= c <= "\udfff" for c in name
    )


def _cached(item_type: ItemType, wanted: Ranking) -> list[Place]:
    try:
        if (places := rankings.read(wanted).places) is not None:
            return places
        with _rebuilding[hash(wanted) % len(_rebuilding)]:
            version, places = rankings.read(wanted)
            if places is None:
                places = _stored(item_type, wanted)
                with suppress(RedisUnavailable):
                    rankings.fill(wanted, version, places)
            return places
    except RedisUnavailable:
        return _stored(item_type, wanted)


def _stored(item_type: ItemType, wanted: Ranking) -> list[Place]:
    size = tops.size_of(item_type)
    for asked in (size, size + SPARE, DEEPEST):
        places = {Item.of(item_type.name, each.id): each for each in tops.first(wanted, asked)}
        standing = details.existing(places)  # Deleted items keep their counts until the sync.
        if wanted.group:  # `QuerySet.update` moves a row with no signal.
            standing = {k for k, v in details.groups_of(standing).items() if v == wanted.group}
        if len(standing) >= size or len(places) < asked:
            break
    return [place for item, place in places.items() if item in standing][:size]
