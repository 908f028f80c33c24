"""Posting events to a webhook, signed as Standard Webhooks says."""

import asyncio
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from time import monotonic

import httpx
from asgiref.sync import sync_to_async
from django.utils import timezone
from standardwebhooks import Webhook
from standardwebhooks.webhooks import EmptyWebhookSecretError

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.events.deadline import within
from thumbs.events.failures import Rejected, undelivered_on
from thumbs.events.names import named
from thumbs.events.waves import Pace
from thumbs.signals import Event

FAILURES = (httpx.HTTPError, httpx.InvalidURL, EmptyWebhookSecretError)


class _NamesChanged(Exception):
    """A user was deleted or renamed while the call was connecting."""


def send(events: Sequence[Event], seconds: float, pace: Pace) -> Sequence[Event]:
    """Post one wave, and give the events that are still to be sent."""
    calls, taken = pace.cut(named(events)), []

    async def post(client: httpx.AsyncClient, call: Sequence[Event]) -> None:
        if await _post(client, call, pace):
            taken.append(call)

    async def post_all() -> None:
        async with httpx.AsyncClient(timeout=None, follow_redirects=False) as client:
            posts = map(partial(post, client), calls)
            for error in await asyncio.gather(*posts, return_exceptions=True):
                if error and not isinstance(error, _NamesChanged):
                    raise error

    def rest() -> list[Event]:
        sent = {event.id for call in taken for event in call}
        return [event for event in events if event.id not in sent]

    began = monotonic()
    with undelivered_on(FAILURES, seconds, rest):
        within(seconds, post_all)
    pace.answered(len(taken), (monotonic() - began) / seconds)
    return rest()


async def _post(client: httpx.AsyncClient, events: Sequence[Event], pace: Pace) -> bool:
    """Tell whether the receiver took the events. If not, it wants fewer at a time."""

    async def check_names(step: str, _details: object) -> None:
        about_to_send = step.endswith("send_request_headers.started")
        if about_to_send and await sync_to_async(named)(events) != events:
            raise _NamesChanged

    settings, now, body = conf(), timezone.now(), payloads.dump(events)
    # Of all the events, since a receiver may skip a message whose id it has seen.
    message_id = f"msg_{sha256(''.join(e.id for e in events).encode()).hexdigest()[:32]}"
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.webhook_secret).sign(message_id, now, body),
    }
    # As a stream, so that the answer's body is never read.
    async with client.stream(
        "POST",
        settings.webhook_url,
        content=body,
        headers=headers,
        extensions={"trace": check_names},
    ) as response:
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE and len(events) > 1:
            pace.too_large(len(body.encode()))
        elif not response.is_success:
            raise Rejected(f"HTTP {response.status_code}")
        return response.is_success
