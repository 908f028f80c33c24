"""Checking tickets and counting limits in a call of their own, where no like's script can."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from threading import Lock
from time import monotonic

from cachetools import LRUCache

from thumbs.access import limits as rate_limits
from thumbs.conf import conf
from thumbs.db.testing import in_isolated_tests
from thumbs.errors import RateLimited, Unavailable
from thumbs.ops.metrics import LIMITED
from thumbs.redis import state
from thumbs.redis.client.connection import send
from thumbs.redis.state import Limit
from thumbs.values.people import NOBODY

# While Redis is down or full, or with none, each process keeps the windows by itself.
own_logs: LRUCache[str, deque[float]] = LRUCache(10_000)
_own_lock = Lock()


def admit(limits: Sequence[Limit]) -> None:
    """Count a request against the limits in order, or raise RateLimited."""
    if limits:
        ((code, wait_ms),) = admit_many([(NOBODY, (), limits)])
        if code < 0:
            raise refusals([(limits[-code - 1], wait_ms)])[0]


def admit_many(requests: Sequence[state.Entry]) -> list[tuple[int, float]]:
    """Check tickets and count limits in one call. Give write.lua's code and number for each."""
    if not conf().direct:
        with suppress(Unavailable):
            reply = send(state.admit(requests))
            return list(zip(reply[2::2], reply[3::2], strict=True))
    return [(state.NO_TICKET, 0) if keys else _admit_here(each) for _, keys, each in requests]


def refusals(by: Sequence[tuple[Limit, float]]) -> list[RateLimited]:
    """Note the requests that limits have refused, each for so many ms, and give their errors."""
    for limit, _ in by:
        LIMITED.labels(limit.scope).inc()
    rate_limits.note_refusals([limit.subject for limit, _ in by if limit.scope == rate_limits.USER])
    return [RateLimited(retry_after=ceil(wait_ms / 1000)) for _, wait_ms in by]


def _admit_here(limits: Sequence[Limit]) -> tuple[int, float]:
    if in_isolated_tests():  # The windows would outlast each test.
        return 0, 0
    for n, limit in enumerate(limits, 1):
        if wait_ms := _wait_here(limit):
            return -n, wait_ms
    return 0, 0


def _wait_here(limit: Limit) -> float:
    now_ms = monotonic() * 1000
    with _own_lock:
        log = own_logs.setdefault(limit.key, deque())
        while log and log[0] <= now_ms - limit.window_ms:
            log.popleft()
        if len(log) >= limit.requests:
            return log[0] + limit.window_ms - now_ms
        log.append(now_ms)
        return 0
