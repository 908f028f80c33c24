"""Refusing settings with which events could never be delivered."""

from base64 import b64decode
from collections.abc import Iterator

from django.core.checks import CheckMessage, Error

from thumbs import extras
from thumbs.conf import conf

SHORTEST_SECRET = 24  # In bytes, as Standard Webhooks asks.


def check_settings() -> list[CheckMessage]:
    missing: list[CheckMessage] = []
    if conf().webhook_url:
        missing += extras.require("webhooks", "THUMBS_WEBHOOK_URL")
    if conf().stream_url:
        missing += extras.require("redis", "THUMBS_STREAM_URL")
    return missing or list(_errors())


def _errors() -> Iterator[Error]:
    settings = conf()
    if settings.webhook_url and not _is_web_url(settings.webhook_url):
        yield Error("THUMBS_WEBHOOK_URL is not an http:// or https:// URL.", id="thumbs.E101")
    if settings.webhook_url and not _is_secret(settings.webhook_secret):
        yield Error(
            "THUMBS_WEBHOOK_URL needs a THUMBS_WEBHOOK_SECRET: whsec_ and then at least "
            f"{SHORTEST_SECRET} random bytes in base64.",
            hint='Make one with: echo "whsec_$(openssl rand -base64 32)"',
            id="thumbs.E102",
        )
    if settings.stream_url and not _can_make_stream_client():
        yield Error(
            "THUMBS_STREAM_URL is not a redis://, rediss:// or unix:// URL.", id="thumbs.E103"
        )
    if settings.stream_url and settings.stream_length < 1:
        yield Error("THUMBS_STREAM_LENGTH must be at least 1.", id="thumbs.E104")


def _is_web_url(text: str) -> bool:
    import httpx

    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    return url.scheme in {"http", "https"} and bool(url.host)


def _is_secret(text: str) -> bool:
    try:
        return len(b64decode(text.removeprefix("whsec_"), validate=True)) >= SHORTEST_SECRET
    except ValueError:
        return False


def _can_make_stream_client() -> bool:
    from thumbs.events.stream import stream_client

    try:
        stream_client()
    except ValueError:
        return False
    return True
