"""Counting requests against their limits in calls of their own, for work that no script does."""

from collections import defaultdict, deque
from collections.abc import Sequence
from math import ceil
from threading import Lock
from time import monotonic

from cachetools import LRUCache

from thumbs.access import limits as rate_limits
from thumbs.errors import RateLimited
from thumbs.ops.metrics import LIMITED
from thumbs.redis import keys, state
from thumbs.redis.client.connection import send_each
from thumbs.redis.keys import Shard
from thumbs.redis.state import Limit

# While Redis is down or full, each process keeps the windows by itself.
own_logs: LRUCache[str, deque[float]] = LRUCache(10_000)
_own_lock = Lock()


def admit(limits: Sequence[Limit]) -> None:
    """Count a request against the limits in order, or raise RateLimited."""
    for refusal in admit_many([limits]):
        if refusal:
            raise refusal


def admit_many(requests: Sequence[Sequence[Limit]]) -> list[RateLimited | None]:
    """Count many requests. Give each one's refusal, if it has any."""
    refusals: list[RateLimited | None] = [None] * len(requests)
    for place in range(max(map(len, requests), default=0)):
        groups: dict[Shard, dict[int, Limit]] = defaultdict(dict)
        for n, limits in enumerate(requests):
            if place < len(limits) and not refusals[n]:
                groups[keys.shard_of(limits[place].subject)][n] = limits[place]
        replies = send_each([state.admit(s, list(group.values())) for s, group in groups.items()])
        for group, reply in zip(groups.values(), replies, strict=True):
            waits = reply[3::2] if isinstance(reply, list) else map(_wait_here, group.values())
            for (n, limit), wait_ms in zip(group.items(), waits, strict=True):
                if wait_ms:
                    refusals[n] = refusal_by(limit, wait_ms)
    return refusals


def refusal_by(limit: Limit, wait_ms: float) -> RateLimited:
    LIMITED.labels(limit.scope).inc()
    if limit.scope == rate_limits.USER:
        rate_limits.note_refusal(limit.subject)
    return RateLimited(retry_after=ceil(wait_ms / 1000))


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
