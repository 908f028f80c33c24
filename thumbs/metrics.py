"""What a web process counts as it serves likes. The sync's figures are read from the stores."""

from prometheus_client import Counter, Histogram

_outcomes = Counter("thumbs_writes", "Likes and unlikes, by outcome.", ["outcome"])
CHANGED = _outcomes.labels("changed")
REPEATED = _outcomes.labels("repeated")
NOT_FOUND = _outcomes.labels("not_found")

_misses = Counter("thumbs_cache_misses", "Entries loaded from MySQL into Redis.", ["kind"])
ITEM_MISSES = _misses.labels("item")
USER_MISSES = _misses.labels("user")
PAIR_MISSES = _misses.labels("pair")

LOCAL_HITS = Counter("thumbs_local_cache_hits", "Counts served from the process's own cache.")
LIMITED = Counter("thumbs_limited", "Requests refused by a rate limit.", ["limit"])
REDIS_SECONDS = Histogram(
    "thumbs_redis_call_seconds",
    "Round trips to Redis.",
    buckets=(0.0005, 0.001, 0.002, 0.005, 0.01, 0.05, 0.25, 1),
)
