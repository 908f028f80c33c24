"""Redis URLs that name a cluster or a Sentinel set, and the django-redis cache for any URL.

    redis+cluster://[[user]:password@]host:port[,host:port]       (rediss+cluster for TLS)
    redis+sentinel://[[user]:password@]host:port[,host:port]/service[/db][?sentinel_password=...]

Settings may import this module.
"""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from django.core.exceptions import ImproperlyConfigured

# Short, so that a request can pass over dead sentinels and still end within two seconds.
SENTINEL_TIMEOUT = 0.4
# The broker of a cluster that was given none. It leads nowhere, and a system check reports it.
NO_BROKER = "redis+socket:///CELERY_BROKER_URL-is-not-set"

_BACKEND = "django_redis.cache.RedisCache"
_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}"
_SERVERS = rf"(?P<login>[^/?#]*@)?(?P<hosts>{_HOST}(?:,{_HOST})*)"
_QUERY = r"(?:\?(?P<query>.*))?"
_CLUSTER = re.compile(rf"(?P<scheme>rediss?)\+cluster://{_SERVERS}(?:/0?)?{_QUERY}")
_SENTINEL = re.compile(
    rf"redis\+sentinel://{_SERVERS}/(?P<service>[^/?#]+)(?:/(?P<db>[0-9]*))?{_QUERY}"
)


@dataclass(frozen=True)
class NodeUrl:
    url: str

    def cache(self) -> dict[str, Any]:
        return {"BACKEND": _BACKEND, "LOCATION": self.url}


@dataclass(frozen=True)
class ClusterUrl:
    scheme: str
    login: str
    hosts: list[str]
    query: str

    def cache(self) -> dict[str, Any]:
        return {
            "BACKEND": _BACKEND,
            "LOCATION": [f"{self.scheme}://{self.login}{self.hosts[0]}?{self.query}"],
            "OPTIONS": {
                "CONNECTION_FACTORY": "thumbs.redis.client.cluster.ConnectionFactory",
                "STARTUP_NODES": _addresses(self.hosts),
            },
        }


@dataclass(frozen=True)
class SentinelUrl:
    login: str
    hosts: list[str]
    service: str
    db: int
    query: str
    sentinel_password: str | None

    def sentinel_kwargs(self) -> dict[str, Any]:
        return {
            "password": self.sentinel_password,
            "socket_timeout": SENTINEL_TIMEOUT,
            "socket_connect_timeout": SENTINEL_TIMEOUT,
        }

    def cache(self) -> dict[str, Any]:
        return {
            "BACKEND": _BACKEND,
            "LOCATION": f"redis://{self.login}{self.service}/{self.db}?{self.query}",
            "OPTIONS": {
                "CLIENT_CLASS": "django_redis.client.SentinelClient",
                "CONNECTION_FACTORY": "django_redis.pool.SentinelConnectionFactory",
                # django-redis would take it from the URL, in lower case.
                "CONNECTION_POOL_KWARGS": {"service_name": self.service},
                "SENTINELS": _addresses(self.hosts),
                "SENTINEL_KWARGS": self.sentinel_kwargs(),
            },
        }


def parse(url: str, *, name: str) -> NodeUrl | ClusterUrl | SentinelUrl:
    """Raise ImproperlyConfigured for a URL of no known form. It shows `name`, not the URL."""
    query = parse_qsl(url.partition("?")[2])
    if not url.startswith("rediss") and any(key.startswith(("ssl", "tls")) for key, _ in query):
        raise ImproperlyConfigured(
            f"{name} has options for TLS, which only rediss:// and rediss+cluster:// use."
        )
    if url.startswith(("redis://", "rediss://", "unix://")):
        return NodeUrl(url)
    if found := _CLUSTER.fullmatch(url):
        parts = found.groupdict("")
        return ClusterUrl(
            parts["scheme"], parts["login"], parts["hosts"].split(","), parts["query"]
        )
    if found := _SENTINEL.fullmatch(url):
        parts = found.groupdict("")
        options = dict(parse_qsl(parts["query"]))
        sentinel_password = options.pop("sentinel_password", None)
        return SentinelUrl(
            login=parts["login"],
            hosts=parts["hosts"].split(","),
            service=unquote(parts["service"]),
            db=int(parts["db"] or 0),
            query=urlencode(options),
            sentinel_password=sentinel_password,
        )
    raise ImproperlyConfigured(
        f"{name} must look like redis://host:port/db, rediss://host:port/db, unix:///path, "
        "redis+cluster://host:port,host:port, rediss+cluster://host:port,host:port or "
        "redis+sentinel://host:port,host:port/service/db. A password goes before the first host, "
        "percent-encoded, as :password@"
    )


def _addresses(hosts: list[str]) -> list[tuple[str, int]]:
    split = (host.rpartition(":") for host in hosts)
    return [(name.strip("[]"), int(port)) for name, _, port in split]
