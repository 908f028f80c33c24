"""System checks of the settings. They ask no server."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core import checks
from django.core.cache import DEFAULT_CACHE_ALIAS
from django.core.cache.backends.redis import RedisCache as DjangoRedisCache
from django.core.checks import CheckMessage, Error
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, models
from django.utils.module_loading import import_string

from thumbs import events, extras
from thumbs.access.limits import parse_rate
from thumbs.conf import conf
from thumbs.db.dialect import DIALECTS, sql
from thumbs.redis.client.urls import NO_BROKER
from thumbs.registry import all_types
from thumbs.values.ids import UserKey, user_key

MAX_SHARDS = 1024
_RANGES = {
    "shards": (1, MAX_SHARDS),
    "num_proxies": (0, 100),
    "min_replicas": (0, 100),
    "max_backlog": (1, 10**12),
    "max_streams": (0, 10**6),
    "max_streams_per_address": (1, 10**6),
}
_KINDS_OF_TYPE = ("external", "public", "listed", "no_self", "view")
_LOOPBACK = frozenset({None, "localhost", "127.0.0.1", "::1"})
_OWN_DATABASE = "Give thumbs a cache alias and a Redis database that nothing else clears."


@checks.register("thumbs")
def check_values(**_: Any) -> list[CheckMessage]:
    return [*_bad_rates(), *_bad_numbers(), *_bad_types(), *_bad_switch(), *events.check_settings()]


@checks.register("thumbs")
def check_database(**_: Any) -> list[CheckMessage]:
    errors: list[CheckMessage] = []
    if connection.vendor not in DIALECTS:
        message = "The default database must be MySQL, MariaDB, PostgreSQL or SQLite."
        errors.append(Error(message, id="thumbs.E010"))
    elif not sql.reads_committed(connection.settings_dict["OPTIONS"]):
        errors.append(
            Error(
                "The default database's isolation level must be read committed.",
                hint="That is Django's default: remove isolation_level from its OPTIONS.",
                id="thumbs.E011",
            )
        )
    if not settings.USE_TZ:
        errors.append(Error("USE_TZ must be on: likes are stored in UTC.", id="thumbs.E012"))
    return errors


@checks.register("thumbs", checks.Tags.models)
def check_cascades(**_: Any) -> list[CheckMessage]:
    """Likes follow a deletion by its signal, and Django 6.1's DB_CASCADE sends none."""
    cascade = getattr(models, "DB_CASCADE", None)
    followed = {get_user_model(), *(each.key.model for each in all_types() if each.key)}
    return [
        Error(
            f"DB_CASCADE would delete rows of {model._meta.label} and leave their likes.",
            hint="Use CASCADE.",
            obj=field,
            id="thumbs.E014",
        )
        for model in followed
        for field in model._meta.fields
        if cascade and field.remote_field and field.remote_field.on_delete is cascade
    ]


@checks.register("thumbs", checks.Tags.caches)
def check_cache(**_: Any) -> list[CheckMessage]:
    """Likes wait in this cache's Redis, and `cache.clear()` empties a whole Redis database."""
    if not (alias := conf().cache):
        return []
    if missing := extras.require("redis", f"CACHES[{alias!r}]"):
        return [*missing]
    from django_redis.cache import RedisCache

    own = settings.CACHES.get(alias, {})
    if not _has_backend(own, RedisCache) or not own.get("LOCATION"):
        message = f"CACHES[{alias!r}] must be a django_redis.cache.RedisCache with a LOCATION."
        return [Error(message, hint="THUMBS_CACHE names the alias.", id="thumbs.E020")]
    if alias in {DEFAULT_CACHE_ALIAS, settings.SESSION_CACHE_ALIAS}:
        message = f"THUMBS_CACHE is {alias!r}, which is the default cache or the sessions' cache."
        return [Error(message, hint=_OWN_DATABASE, id="thumbs.E021")]
    if connection.vendor == "sqlite":
        message = "Redis needs PostgreSQL, MySQL or MariaDB behind it, and not SQLite."
        hint = "With THUMBS_CACHE = None, likes go straight to SQLite."
        return [Error(message, hint=hint, id="thumbs.E013")]
    try:
        databases = _databases(own)
        sharers = [
            name
            for name, other in settings.CACHES.items()
            if name != alias
            and _has_backend(other, RedisCache, DjangoRedisCache)
            and databases & _databases(other)
        ]
    except ValueError:  # Its message could quote a password.
        message = "A Redis URL in CACHES is not like redis://host:6379/0 or unix:///path?db=0."
        return [Error(message, id="thumbs.E022")]
    return [
        Error(
            f"The caches {alias!r} and {name!r} share a Redis database, so clearing {name!r} "
            "would lose likes.",
            hint=_OWN_DATABASE,
            id="thumbs.E023",
        )
        for name in sharers
    ]


@checks.register("thumbs")
def check_broker(**_: Any) -> list[CheckMessage]:
    nodes = settings.CACHES.get(conf().cache, {}).get("OPTIONS", {}).get("STARTUP_NODES", ())
    broker = getattr(settings, "CELERY_BROKER_URL", None) or ""
    address = broker.partition("://")[2].rpartition("@")[2].partition("/")[0]
    in_cluster = "+cluster://" in broker or address in {f"{host}:{port}" for host, port in nodes}
    if in_cluster or broker == NO_BROKER:
        return [
            Error(
                "Celery cannot use a Redis Cluster as its broker.",
                hint="Set CELERY_BROKER_URL to a RabbitMQ, or to a Redis outside the cluster.",
                id="thumbs.E024",
            )
        ]
    return []


@checks.register("thumbs")
def check_guests(**_: Any) -> list[CheckMessage]:
    names = conf().guest_types
    if isinstance(names, str) or not set(names) <= set(conf().external_types):
        message = "THUMBS_GUEST_TYPES must be a list of names from THUMBS_EXTERNAL_TYPES."
        return [Error(message, hint="Register a model with guests=True.", id="thumbs.E060")]
    if any(each.guests for each in all_types()) and isinstance(user_key(), UserKey):
        column = user_key().field.rel_db_type(connection) or ""
        if "unsigned" in column.lower() or "smallint" in column:
            message = f"Guests have negative ids, for which a user key of {column} has no room."
            return [Error(message, id="thumbs.E061")]
    return []


def _bad_rates() -> Iterator[Error]:
    for name in ("user_rate", "ip_rate", "guest_rate"):
        try:
            parse_rate(str(getattr(conf(), name)))
        except ImproperlyConfigured as error:
            yield Error(f"THUMBS_{name.upper()}: {error}", id="thumbs.E001")


def _bad_numbers() -> Iterator[Error]:
    for name, (least, most) in _RANGES.items():
        value = getattr(conf(), name)
        if not isinstance(value, int) or not least <= value <= most:
            yield Error(
                f"THUMBS_{name.upper()} is {value!r}, not an integer from {least} to {most:,}.",
                id="thumbs.E002",
            )


def _bad_switch() -> Iterator[Error]:
    if not isinstance(conf().accept_loss, bool):  # The text "false" would accept it.
        yield Error("THUMBS_ACCEPT_LOSS must be True or False.", id="thumbs.E005")


def _bad_types() -> Iterator[Error]:
    external = conf().external_types
    for kind in _KINDS_OF_TYPE:
        setting, names = f"THUMBS_{kind.upper()}_TYPES", getattr(conf(), f"{kind}_types")
        if isinstance(names, str):
            yield Error(f"{setting} must be a list of names.", id="thumbs.E003")
        elif not isinstance(external, str) and (strays := sorted(set(names) - set(external))):
            message = f"{setting} has {', '.join(strays)}, but THUMBS_EXTERNAL_TYPES does not."
            yield Error(message, id="thumbs.E004")
    if strays := sorted(set(conf().reactions) - {each.name for each in all_types()}):
        message = f"THUMBS_REACTIONS has {', '.join(strays)}, but there is no such type."
        yield Error(message, hint="Add it to THUMBS_EXTERNAL_TYPES.", id="thumbs.E080")


def _has_backend(cache: Mapping[str, Any], *kinds: type) -> bool:
    try:
        return issubclass(import_string(cache.get("BACKEND", "")), kinds)
    except ImportError:
        return False


def _databases(cache: Mapping[str, Any]) -> set[tuple[str, int]]:
    """Give the server and database number of each of a cache's URLs, however they are spelt."""
    urls = cache.get("LOCATION", "")
    if isinstance(urls, str):
        urls = urls.replace(";", ",").split(",")
    found = set()
    for url in (urlsplit(each.strip()) for each in urls):
        if url.scheme == "unix":
            address, in_path = unquote(url.path), ""
        elif url.scheme.startswith("redis"):
            host = "localhost" if url.hostname in _LOOPBACK else url.hostname
            address, in_path = f"{host}:{url.port or 6379}", url.path.strip("/")
        else:
            raise ValueError
        in_query = parse_qs(url.query).get("db", [""])[0]
        found.add((address, int(in_query or in_path or cache.get("OPTIONS", {}).get("db", 0))))
    return found
