"""Keeping a stream open on the loop, once its view has answered on a thread."""

from asyncio import create_task
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any

from thumbs.api.streams.hub import Stream
from thumbsite.front.answers import Answer
from thumbsite.front.requests import Receive

Send = Callable[[Mapping[str, Any]], Awaitable[None]]


async def send_first(first: Answer, send: Send) -> None:
    headers = [header for header in first.headers if header[0] != b"content-length"]
    await send({"type": "http.response.start", "status": first.status, "headers": headers})
    await send({"type": "http.response.body", "body": first.body, "more_body": True})


async def relay(stream: Stream, receive: Receive, send: Send) -> None:
    listener = create_task(_end_on_disconnect(stream, receive))
    try:
        async with aclosing(stream.changes()) as changes:
            async for chunk in changes:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        if not listener.done():
            await send({"type": "http.response.body", "body": b""})
    finally:
        listener.cancel()


async def _end_on_disconnect(stream: Stream, receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    stream.end()
