"""Redis counts time from 1970: a like's time in milliseconds, a stamp in microseconds."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache

from django.utils import timezone

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Every time zone's midnight falls on a quarter of an hour, so all of a quarter is in one day.
QUARTER_MS = 15 * 60 * 1000
DAY_MS = 24 * 60 * 60 * 1000


def from_stamp(stamp: int) -> datetime:
    return EPOCH + timedelta(microseconds=stamp)


def to_stamp(time: datetime) -> int:
    return (time - EPOCH) // timedelta(microseconds=1)


def from_ms(ms: int) -> datetime:
    return EPOCH + timedelta(milliseconds=ms)


def to_ms(time: datetime) -> int:
    return (time - EPOCH) // timedelta(milliseconds=1)


def day_of(time: datetime) -> date:
    """Give the date in TIME_ZONE, whatever zone the current request has activated."""
    return time.astimezone(timezone.get_default_timezone()).date()


def utc_offsets() -> dict[int, int]:
    """Give TIME_ZONE's offsets from UTC up to next year, by when each began. Both are in ms."""
    return _utc_offsets(timezone.get_default_timezone(), timezone.now().year + 2)


@lru_cache(maxsize=1)
def _utc_offsets(zone: tzinfo, end_year: int) -> dict[int, int]:
    def offset(ms: int) -> int:
        return (from_ms(ms).astimezone(zone).utcoffset() or timedelta()) // timedelta(
            milliseconds=1
        )

    offsets = {0: offset(0)}
    for day in range(0, to_ms(datetime(end_year, 1, 1, tzinfo=UTC)), DAY_MS):
        if (new := offset(day + DAY_MS)) != offset(day):
            quarters = range(day, day + DAY_MS + 1, QUARTER_MS)
            offsets[next(ms for ms in quarters if offset(ms) == new)] = new
    return offsets
