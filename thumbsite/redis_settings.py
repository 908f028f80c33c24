"""The settings that follow from REDIS_URL, so that the URL alone chooses the topology."""

import ssl
from dataclasses import dataclass, field
from typing import Any

from thumbs.redis.client import urls

CLUSTER_SHARDS = 12  # They spread evenly over 3, 4, 6 or 12 primaries.


@dataclass(frozen=True)
class RedisSettings:
    cache: dict[str, Any]
    broker_url: str
    # What the broker needs as long as it is this Redis.
    broker_options: dict[str, Any] = field(default_factory=dict)
    shards: int = 1
    min_replicas: int = 0


def broker_tls(url: str) -> dict[str, Any] | bool:
    """Give CELERY_BROKER_USE_SSL. Without it, Celery does not check whom it has reached."""
    if url.startswith("rediss://"):
        return {
            "ssl_cert_reqs": ssl.CERT_REQUIRED
        }  # Options in the URL replace it, and verify too.
    if url.startswith("amqps://"):
        return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": None}  # None: the URL's host.
    return False


def from_url(url: str) -> RedisSettings:
    match parsed := urls.parse(url, name="REDIS_URL"):
        case urls.ClusterUrl():
            return RedisSettings(
                parsed.cache(), urls.NO_BROKER, shards=CLUSTER_SHARDS, min_replicas=1
            )
        case urls.SentinelUrl():
            return RedisSettings(
                parsed.cache(),
                ";".join(f"sentinel://{parsed.login}{host}/{parsed.db}" for host in parsed.hosts),
                {"master_name": parsed.service, "sentinel_kwargs": parsed.sentinel_kwargs()},
                min_replicas=1,
            )
        case _:
            return RedisSettings(parsed.cache(), url.replace("unix://", "redis+socket://"))
