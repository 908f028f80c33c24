"""Redis counts time from 1970: a like's time in milliseconds, a stamp in microseconds."""

from datetime import UTC, date, datetime, timedelta

from django.utils import timezone

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Every time zone's midnight falls on a quarter of an hour, so all of a quarter is in one day.
QUARTER_MS = 15 * 60 * 1000


def from_stamp(stamp: int) -> datetime:
    return EPOCH + timedelta(microseconds=stamp)


def from_ms(ms: int) -> datetime:
    return EPOCH + timedelta(milliseconds=ms)


def to_ms(time: datetime) -> int:
    return (time - EPOCH) // timedelta(milliseconds=1)


def day_of(time: datetime) -> date:
    """Give the date in TIME_ZONE, whatever zone the current request has activated."""
    return time.astimezone(timezone.get_default_timezone()).date()
