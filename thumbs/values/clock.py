"""How long ago something was, although the clock may have been set since."""

from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from time import monotonic

from django.utils import timezone

SKEW = 30  # Seconds by which clocks may differ, or be set, without it mattering.

# Each offset of the clock from the monotonic one that this process has seen, and since when.
_offsets = [(timezone.now().timestamp() - monotonic(), monotonic())]


def age(moment: datetime) -> float:
    """Give the seconds since a stored time. One that is dated ahead counts from its first sight."""
    origin = _origin(moment)
    return monotonic() - origin


def without_steps(seconds: float) -> float:
    """Correct a span that ends now, as the clock tells it, for the clock having been set in it."""
    now = monotonic()
    offset = timezone.now().timestamp() - now
    if abs(offset - _offsets[-1][0]) > SKEW:
        _offsets.append((offset, now))
    readings = [seconds] if seconds > -SKEW else []
    for (earlier, _), (_, ended) in pairwise(_offsets):
        if (reading := seconds - offset + earlier) > now - ended - SKEW:
            readings.append(reading)
    return max(min(readings, default=0), 0)


@lru_cache
def _origin(moment: datetime) -> float:
    return monotonic() - without_steps((timezone.now() - moment).total_seconds())
