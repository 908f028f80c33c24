"""The open streams of a process. One task reads all their items, and wakes those with news."""

import logging
import os
import signal
from asyncio import AbstractEventLoop, Event, Task, get_running_loop, sleep
from collections import Counter
from collections.abc import AsyncGenerator, Collection, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from functools import cache
from time import monotonic
from typing import Any

from django.db import connections

from thumbs.access.limits import parse_rate
from thumbs.api.streams import frames
from thumbs.api.streams.frames import Frames
from thumbs.conf import conf
from thumbs.db.outages import OUTAGES, log_refusal
from thumbs.errors import StreamsFull, ThumbsError, TooManyStreams
from thumbs.values.batches import batched
from thumbs.values.items import Item

logger = logging.getLogger(__name__)

TICK, QUIET = 1.0, 15.0  # Seconds between reads, and of silence before a heartbeat.
CROWD, CROWDED_TICK = 1000, 1.4  # After waking so many streams, leave more time to likes.
MAX_WATCHED = 50_000  # Different items.
MAX_BYTES = 512 * 1024  # Of one stream, or the kernel would keep more for one that is never read.
_WOKEN_AT_ONCE = 50  # Other requests get a turn of the loop in between.

_reader = ThreadPoolExecutor(1, "streams")
_hubs: dict[AbstractEventLoop, "_Hub"] = {}
_stopping: list[int] = []  # The signals that have come.


class Stream:
    """It queues nothing: a reader that falls behind gets only each item's latest state."""

    __slots__ = ("address", "due", "ends", "news", "sent")

    def __init__(self, sent: Frames, address: str | None, seconds: float) -> None:
        self.sent, self.address, self.ends = sent, address, monotonic() + seconds
        self.due = 0.0  # When it is woken, even with no news.
        self.news = Event()

    def end(self) -> None:
        self.ends = 0
        self.news.set()

    async def changes(self) -> AsyncGenerator[bytes, None]:
        """Give what there is to send, until the stream's end. Close the generator after use."""
        try:
            check_room(self.address, self.sent)
        except ThumbsError:  # Others have taken the room since the view looked.
            return
        loop, sent, room = get_running_loop(), self.sent, MAX_BYTES
        hub = _hubs.get(loop) or _hubs.setdefault(loop, _Hub(loop))
        hub.add(self)
        try:
            quiet_since = monotonic()
            while room > 0 and not _stopping:
                await self.news.wait()
                self.news.clear()
                if (now := monotonic()) >= self.ends:
                    return
                latest = hub.latest.get
                news = {
                    item: new for item, old in sent.items() if (new := latest(item, old)) != old
                }
                if news or now - quiet_since >= QUIET:
                    sent.update(news)
                    quiet_since, chunk = now, b"".join(news.values()) or frames.HEARTBEAT
                    room -= len(chunk)
                    yield chunk
                self.due = min(quiet_since + QUIET, self.ends)
        finally:
            hub.remove(self)


class _Hub:
    def __init__(self, loop: AbstractEventLoop) -> None:
        self.streams: set[Stream] = set()
        self.watched: Counter[Item] = Counter()
        self.addresses: Counter[str | None] = Counter()
        self.latest: Frames = {}
        self._task: Task[None] = loop.create_task(self._run(loop), context=Context())
        _end_with_the_server()

    def add(self, stream: Stream) -> None:
        self.streams.add(stream)
        self.watched.update(iter(stream.sent))
        self.addresses[stream.address] += 1

    def remove(self, stream: Stream) -> None:
        self.streams.remove(stream)
        _count_down(self.watched, stream.sent)
        _count_down(self.addresses, [stream.address])

    async def _run(self, loop: AbstractEventLoop) -> None:
        try:
            began, woken = monotonic(), 0
            while self.streams:
                await sleep(began + (TICK if woken < CROWD else CROWDED_TICK) - monotonic())
                # A stream that opens during this read may have been sent newer states.
                began, streams = monotonic(), list(self.streams)
                woken = await self._wake(streams, await self._read(loop))
        finally:
            del _hubs[loop]
            with suppress(RuntimeError):  # The interpreter is ending.
                _reader.submit(connections.close_all)

    async def _read(self, loop: AbstractEventLoop) -> set[Item]:
        """Give the items that have changed."""
        before = self.latest
        try:
            self.latest = await loop.run_in_executor(_reader, frames.read, list(self.watched))
        except Exception as error:
            self.latest = {}
            if isinstance(error, OUTAGES):
                log_refusal(error)
            else:
                logger.exception("The streams' items could not be read.")
        return {item for item, frame in self.latest.items() if before.get(item) != frame}

    async def _wake(self, streams: list[Stream], changed: set[Item]) -> int:
        now = monotonic()
        woken = [e for e in streams if e.due <= now or (changed and not changed.isdisjoint(e.sent))]
        for some in batched(woken, _WOKEN_AT_ONCE):
            for stream in some:
                stream.news.set()
            await sleep(0)
        return len(woken)


def _count_down(counter: Counter[Any], keys: Collection[Hashable]) -> None:
    for key in keys:
        counter[key] -= 1
        if not counter[key]:
            del counter[key]


def check_room(address: str | None, items: Collection[Item], *, most: int | None = None) -> None:
    """Raise unless there is room for one more stream. Any thread may ask."""
    settings = conf()
    room = min(settings.max_streams, _spare_files(), most or settings.max_streams)
    is_limited = address and parse_rate(settings.ip_rate)
    for hub in list(_hubs.values()):
        if is_limited and hub.addresses[address] >= settings.max_streams_per_address:
            raise TooManyStreams
        if len(hub.watched) + sum(item not in hub.watched for item in items) > MAX_WATCHED:
            raise StreamsFull
        room -= len(hub.streams)
    if room <= 0:
        raise StreamsFull


def _spare_files() -> int:
    """Leave a quarter of the process's open files to other requests."""
    most = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return most * 3 // 4 if most > 0 else conf().max_streams


@cache
def _end_with_the_server() -> None:
    """A server waits for its responses before it stops, and ASGI has no word for that."""

    def chain(number: signal.Signals) -> None:
        if callable(servers_own := signal.getsignal(number)):

            def handle(*arguments: Any) -> None:
                _stopping.append(number)
                for loop, hub in list(_hubs.items()):
                    loop.call_soon_threadsafe(_end_all, hub)
                servers_own(*arguments)

            signal.signal(number, handle)

    with suppress(ValueError):  # Only the main thread may.
        chain(signal.SIGTERM)
        chain(signal.SIGINT)


def _end_all(hub: _Hub) -> None:
    for stream in hub.streams:
        stream.end()
