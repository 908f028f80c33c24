"""Adding events to a Redis Stream."""

from collections.abc import Sequence

from asgiref.sync import sync_to_async
from redis import RedisError
from redis.asyncio import Redis

from thumbs.conf import conf
from thumbs.events import payloads
from thumbs.events.names import named
from thumbs.signals import Event

STREAM_KEY = "thumbs:events"
FAILURES = (RedisError,)


def stream_client() -> Redis:
    return Redis.from_url(conf().stream_url, socket_connect_timeout=None, socket_timeout=None)


async def send(events: Sequence[Event]) -> None:
    async with stream_client() as client, client.pipeline(transaction=False) as pipeline:
        connection = await client.connection_pool.get_connection()  # Connect, and only then name.
        await client.connection_pool.release(connection)
        for event in await sync_to_async(named)(events):
            text = payloads.dump_one(event)
            pipeline.xadd(STREAM_KEY, {"event": text}, maxlen=conf().stream_length)
        await pipeline.execute()
