"""The app's settings. `THUMBS_USER_RATE` in Django's settings sets `user_rate`, and so on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache

from django.conf import settings
from django.core.signals import setting_changed
from django.dispatch import receiver


@dataclass(frozen=True, slots=True)
class Conf:
    cache: str = "thumbs"  # Empty in direct mode.
    shards: int = 1
    min_replicas: int = 0
    accept_loss: bool = False
    max_backlog: int = 5_000_000
    user_rate: str = "300/min"
    ip_rate: str = "6000/min"
    max_streams: int = 10_000
    max_streams_per_address: int = 100
    guest_rate: str = "60/hour"
    num_proxies: int = 0
    external_types: Sequence[str] = ()
    public_types: Sequence[str] = ()
    listed_types: Sequence[str] = ()
    no_self_types: Sequence[str] = ()
    guest_types: Sequence[str] = ()
    reactions: Mapping[str, Sequence[str] | Mapping[str, int]] = field(default_factory=dict)
    view_types: Sequence[str] = ()
    webhook_url: str = ""
    webhook_secret: str = ""
    stream_url: str = ""
    stream_length: int = 1_000_000
    alert_urls: Sequence[str] = ()
    live_tests: bool = False

    @property
    def direct(self) -> bool:
        """Tell whether likes go straight to the database, with no Redis in front."""
        return not self.cache


@cache
def conf() -> Conf:
    names = {each.name: f"THUMBS_{each.name.upper()}" for each in fields(Conf)}
    given = {key: getattr(settings, name) for key, name in names.items() if hasattr(settings, name)}
    if not given.get("cache", "thumbs" in settings.CACHES):
        given |= {"cache": "", "shards": 1}
    return Conf(**given)


@receiver(setting_changed)
def _reload(**_: object) -> None:
    conf.cache_clear()
