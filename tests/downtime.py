"""Making a store unreachable for this process, while the server keeps its data."""

from contextlib import contextmanager
from unittest.mock import patch

from django.conf import settings
from django.db import connection
from django.test import override_settings

from thumbsite import redis_settings

NOWHERE = f"{__file__}/socket"  # No path can lie under a file.


def redis_at(url):
    thumbs = redis_settings.from_url(url).cache
    return override_settings(CACHES={**settings.CACHES, "thumbs": thumbs})


def redis_down():
    return redis_at(f"unix://{NOWHERE}")


@contextmanager
def mysql_down():
    connection.close()
    settings, name = {
        "mysql": (connection.settings_dict["OPTIONS"], "unix_socket"),
        "postgresql": (connection.settings_dict["OPTIONS"], "host"),
        "sqlite": (connection.settings_dict, "NAME"),
    }[connection.vendor]
    with patch.dict(settings, {name: NOWHERE}):
        yield
    connection.close()


def age_backlog(redis, seconds):
    """Make the waiting changes look older."""
    for meta in redis.keys("thumb:meta:*"):
        if redis.hexists(meta, "open_since"):
            redis.hincrby(meta, "open_since", -seconds * 1_000_000)
