"""Adding events to a Redis Stream."""

from collections.abc import Sequence
from functools import partial

from asgiref.sync import sync_to_async
from redis import RedisError
from redis.asyncio import Redis

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.events.deadline import within
from thumbs.events.failures import undelivered_on
from thumbs.events.names import named
from thumbs.signals import Event

STREAM_KEY = "thumbs:events"


def stream_client() -> Redis:
    return Redis.from_url(conf().stream_url, socket_connect_timeout=None, socket_timeout=None)


def send(events: Sequence[Event], seconds: float) -> Sequence[Event]:
    with undelivered_on((RedisError,), seconds, lambda: events):
        within(seconds, partial(_add, events))
    return ()


async def _add(events: Sequence[Event]) -> None:
    async with stream_client() as client, client.pipeline(transaction=False) as pipeline:
        connection = await client.connection_pool.get_connection()  # Connect, and only then name.
        await client.connection_pool.release(connection)
        for event in await sync_to_async(named)(events):
            text = payloads.dump_one(event)
            pipeline.xadd(STREAM_KEY, {"event": text}, maxlen=conf().stream_length)
        await pipeline.execute()
