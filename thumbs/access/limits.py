"""Rate limits: exact sliding windows in Redis, shared by all web processes."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from socket import AF_INET, inet_ntoa, inet_pton
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from thumbs.conf import conf
from thumbs.errors import Unavailable
from thumbs.redis import keys
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.state import Limit
from thumbs.values.times import day_of

logger = logging.getLogger(__name__)

USER, ADDRESS = "user", "address"
_UNIT_SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
}
_OFFENDERS_KEPT = 1000


@cache
def parse_rate(rate: str) -> tuple[int, int] | None:
    """Turn `120/min` into requests and a window in ms, and `off` into None."""
    text = rate.strip().lower()
    if text == "off":
        return None
    match = re.fullmatch(r"([1-9][0-9]{0,14})/([a-z]+)", text)
    if not match or match[2] not in _UNIT_SECONDS:
        raise ImproperlyConfigured(f"{rate!r} is not a rate such as 120/min or 20/hour, or off.")
    return int(match[1]), _UNIT_SECONDS[match[2]] * 1000


def limit(scope: str, subject: str, rate: str) -> tuple[Limit, ...]:
    """Give the limit on one subject, or none if the rate is off."""
    parsed = parse_rate(rate)
    return (Limit(scope, subject, keys.limit(scope, subject), *parsed),) if parsed else ()


def on_writes(user: str | None, address: str | None) -> tuple[Limit, ...]:
    """Give the limits that a write counts against.

    The user's comes first, so that one who has run out uses up nothing of a shared address.
    """
    settings = conf()
    return (limit(USER, user, settings.user_rate) if user else ()) + (
        limit(ADDRESS, address, settings.ip_rate) if address else ()
    )


def client_address(meta: Mapping[str, Any]) -> str:
    """Give the caller's address from `request.META`, trusting only the configured proxies."""
    address = meta.get("REMOTE_ADDR", "")
    if forwarded := meta.get("HTTP_X_FORWARDED_FOR"):
        if proxies := conf().num_proxies:
            address = forwarded.rsplit(",", proxies)[-proxies:][0].strip()
        else:
            _warn_of_proxy()
    return _network(address[:64])


@lru_cache(maxsize=10_000)
def _network(address: str) -> str:
    """One subscriber has a whole IPv6 /64. Some proxies add a port."""
    with suppress(OSError, ValueError):  # The usual case, at a tenth of the cost.
        return inet_ntoa(inet_pton(AF_INET, address))
    host = re.sub(r"^\[(.*)\](:\d+)?$|^([\d.]+):\d+$", r"\1\3", address)
    try:
        parsed = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return str(parsed)


@cache
def _warn_of_proxy() -> None:
    logger.warning(
        "A request came with X-Forwarded-For, which is ignored. If a proxy is in front, set "
        "THUMBS_NUM_PROXIES, or all its clients will share one per-address limit."
    )


def note_refusals(users: Sequence[str]) -> None:
    key = _offenders_key()
    if counts := [("ZINCRBY", key, n, user) for user, n in Counter(users).items()]:
        trim = ("ZREMRANGEBYRANK", key, 0, -_OFFENDERS_KEPT - 1)
        with suppress(Unavailable):
            send_many([*counts, trim, ("EXPIRE", key, 86400)])


def most_limited(size: int) -> list[tuple[str, int]]:
    """Give the users whose own limit refused the most requests today, with that number."""
    top = send(("ZRANGE", _offenders_key(), 0, size - 1, "REV", "WITHSCORES"))
    return [(user, int(refusals)) for user, refusals in zip(top[::2], top[1::2], strict=True)]


def _offenders_key() -> str:
    return keys.limited_users(day_of(timezone.now()).isoformat())
