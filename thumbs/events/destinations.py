"""Where events go: the Django signal, a Redis Stream and a webhook."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from time import monotonic

import httpx
from asgiref.sync import sync_to_async
from django.utils import timezone
from redis import RedisError
from redis.asyncio import Redis
from standardwebhooks import Webhook
from standardwebhooks.webhooks import EmptyWebhookSecretError

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.events.deadline import within
from thumbs.events.names import named
from thumbs.models import DeadLetter
from thumbs.signals import Event, thumb_changed

NAMES = ("signal", "stream", "webhook")
STREAM_KEY = "thumbs:events"
TIMEOUT = 10  # For a whole call, from the DNS lookup to the answer.
# Receivers get events one by one. Their users are read this many ahead, and for this many seconds.
NAMES_AHEAD, NAMES_LIFE = 25, 0.005
# A ValueError is about a URL or the secret.
_FAILURES = (
    httpx.HTTPError,
    httpx.InvalidURL,
    EmptyWebhookSecretError,
    RedisError,
    OSError,
    ValueError,
)

# Takes events and a `monotonic()` deadline, and gives those that are still to be sent.
Destination = Callable[[Sequence[Event], float], Sequence[Event]]


class Undelivered(Exception):
    """The destination did not take the events, and may later."""


class _NamesChanged(Exception):
    """A user was deleted or renamed while the call was connecting."""


def configured() -> dict[str, Destination]:
    """Give the destinations that this process can deliver to, by their names in the outbox."""
    settings = conf()
    every = (
        ("signal", _to_receivers, thumb_changed.has_listeners(Event)),
        ("stream", partial(_over_network, _to_stream), settings.stream_url),
        ("webhook", partial(_over_network, _to_webhook), settings.webhook_url),
    )
    return {name: destination for name, destination, in_use in every if in_use}


def stream_client() -> Redis:
    return Redis.from_url(conf().stream_url, socket_connect_timeout=None, socket_timeout=None)


def _to_receivers(events: Sequence[Event], deadline: float) -> Sequence[Event]:
    """An event on which a receiver raises is a dead letter: a retry would repeat the others."""
    failed, cause = [], ""
    ahead: list[Event] = []
    sent, names_expire = 0, 0.0
    for event in events:
        if not ahead or monotonic() >= names_expire:
            ahead, names_expire = named(events[sent : sent + NAMES_AHEAD]), monotonic() + NAMES_LIFE
        responses = thumb_changed.send_robust(Event, event=ahead.pop(0))
        if errors := [error for _, error in responses if isinstance(error, Exception)]:
            failed.append(event)
            # The error's text may name the user. Django logs it.
            cause = cause or f"signal: a receiver raised {type(errors[0]).__name__}"
        sent += 1
        if monotonic() > deadline:
            break
    if failed:
        DeadLetter.objects.create(
            kind=DeadLetter.Kind.EVENTS, record=payloads.dump(failed), cause=cause
        )
    return events[sent:]


def _over_network(
    send: Callable[[Sequence[Event]], Awaitable[None]], events: Sequence[Event], _deadline: float
) -> Sequence[Event]:
    try:
        within(TIMEOUT, partial(send, events))
    except _NamesChanged:
        return events
    except TimeoutError as error:
        raise Undelivered(f"No whole answer in {TIMEOUT} s") from error
    except _FAILURES as error:
        raise Undelivered(f"{type(error).__name__}: {error}") from error
    return ()


async def _to_stream(events: Sequence[Event]) -> None:
    async with stream_client() as client, client.pipeline(transaction=False) as pipeline:
        connection = await client.connection_pool.get_connection()  # Connect, and only then name.
        await client.connection_pool.release(connection)
        for event in await sync_to_async(named)(events):
            text = payloads.dump_one(event)
            pipeline.xadd(STREAM_KEY, {"event": text}, maxlen=conf().stream_length)
        await pipeline.execute()


async def _to_webhook(events: Sequence[Event]) -> None:
    async def check_names(step: str, _details: object) -> None:
        about_to_send = step.endswith("send_request_headers.started")
        if about_to_send and await sync_to_async(named)(events) != signed:
            raise _NamesChanged

    settings, now, signed = conf(), timezone.now(), await sync_to_async(named)(events)
    message_id, body = f"msg_{events[0].id}", payloads.dump(signed)
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.webhook_secret).sign(message_id, now, body),
    }
    async with (
        httpx.AsyncClient(timeout=None, follow_redirects=False) as client,
        # As a stream, so that the answer's body is never read.
        client.stream(
            "POST",
            settings.webhook_url,
            content=body,
            headers=headers,
            extensions={"trace": check_names},
        ) as response,
    ):
        if not response.is_success:
            raise Undelivered(f"HTTP {response.status_code}")
