"""Posting events to a webhook, signed as Standard Webhooks says."""

from collections.abc import Sequence

import httpx
from asgiref.sync import sync_to_async
from django.utils import timezone
from standardwebhooks import Webhook
from standardwebhooks.webhooks import EmptyWebhookSecretError

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.events.destinations import NamesChanged, Undelivered
from thumbs.events.names import named
from thumbs.signals import Event

FAILURES = (httpx.HTTPError, httpx.InvalidURL, EmptyWebhookSecretError)


async def send(events: Sequence[Event]) -> None:
    async def check_names(step: str, _details: object) -> None:
        about_to_send = step.endswith("send_request_headers.started")
        if about_to_send and await sync_to_async(named)(events) != signed:
            raise NamesChanged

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
