"""Where events go: the Django signal, a Redis Stream and a webhook."""

from collections.abc import Callable, Sequence
from time import monotonic

import httpx
from django.utils import timezone
from redis import Redis, RedisError
from standardwebhooks import Webhook
from standardwebhooks.webhooks import EmptyWebhookSecretError

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.models import DeadLetter
from thumbs.signals import Event, thumb_changed

STREAM_KEY = "thumbs:events"
CONNECT_TIMEOUT = 2
TIMEOUT = 10

# Takes events and a `monotonic()` deadline, and gives those that it had no time for.
Destination = Callable[[Sequence[Event], float], Sequence[Event]]


class Undelivered(Exception):
    """The destination did not take the events, and may later."""


def configured() -> dict[str, Destination]:
    """Give the destinations in use, by their names in the outbox."""
    settings = conf()
    every = (
        ("signal", _to_receivers, thumb_changed.has_listeners(Event)),
        ("stream", _to_stream, settings.stream_url),
        ("webhook", _to_webhook, settings.webhook_url),
    )
    return {name: destination for name, destination, in_use in every if in_use}


def stream_client() -> Redis:
    return Redis.from_url(
        conf().stream_url, socket_connect_timeout=CONNECT_TIMEOUT, socket_timeout=TIMEOUT
    )


def _to_receivers(events: Sequence[Event], deadline: float) -> Sequence[Event]:
    """An event on which a receiver raises is a dead letter: a retry would repeat the others."""
    failed, cause, sent = [], "", 0
    for event in events:
        responses = thumb_changed.send_robust(Event, event=event)
        if errors := [error for _, error in responses if isinstance(error, Exception)]:
            failed.append(event)
            cause = cause or f"signal: a receiver raised {errors[0]!r}"
        sent += 1
        if monotonic() > deadline:
            break
    if failed:
        DeadLetter.objects.create(
            kind=DeadLetter.Kind.EVENTS, record=payloads.dump(failed), cause=cause
        )
    return events[sent:]


def _to_stream(events: Sequence[Event], _deadline: float) -> Sequence[Event]:
    try:
        with stream_client() as client, client.pipeline(transaction=False) as pipeline:
            for event in events:
                fields = {"event": payloads.dump_one(event)}
                pipeline.xadd(STREAM_KEY, fields, maxlen=conf().stream_length)
            pipeline.execute()
    except (RedisError, ValueError) as error:  # ValueError: the URL.
        raise Undelivered(f"{type(error).__name__}: {error}") from error
    return ()


def _to_webhook(events: Sequence[Event], _deadline: float) -> Sequence[Event]:
    settings, now = conf(), timezone.now()
    message_id, body = f"msg_{events[0].id}", payloads.dump(events)
    try:
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(settings.webhook_secret).sign(message_id, now, body),
        }
        # As a stream, so that the answer's body is never read.
        with httpx.stream(
            "POST",
            settings.webhook_url,
            content=body,
            headers=headers,
            timeout=httpx.Timeout(TIMEOUT, connect=CONNECT_TIMEOUT),
            follow_redirects=False,
        ) as response:
            status = response.status_code
    except (httpx.HTTPError, httpx.InvalidURL, EmptyWebhookSecretError, ValueError) as error:
        raise Undelivered(f"{type(error).__name__}: {error}") from error
    if not httpx.codes.is_success(status):
        raise Undelivered(f"HTTP {status}")
    return ()
