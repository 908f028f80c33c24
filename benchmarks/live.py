"""What open streams cost: memory, the rate of likes beside them, and the delay of a change."""

import random
import resource
import selectors
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from statistics import median

import httpx

from benchmarks.callers import Callers
from benchmarks.figures import Figures
from benchmarks.stack import Stack, family
from benchmarks.wrk import THUMBS, wrk
from thumbsite.dev.waiting import wait_for

PAGE = 10  # The items of a stream. The last is the one whose delay is timed.
PAGES = 20
OPENED_AT_ONCE = 200
ROUNDS = 3


def run(stack: Stack, figures: Figures, *, streams: int, seconds: float) -> None:
    """Streams watch the upper half of the blogs. Likes of them all give most streams news."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    stack.pause_sync()
    callers = Callers(stack)
    tokens = callers.tokens()

    def likes(items: int) -> float:
        stack.forget_tickets()
        wrk(stack.web, "states", tokens, seconds=10, items=items, most=2 * len(tokens))
        runs = [
            wrk(stack.web, "spread", tokens, seconds=seconds, items=items) for _ in range(ROUNDS)
        ]
        return median(each.rate for each in runs)

    def memory() -> float:
        return sum(each.memory_info().rss for each in family(stack.web)) / 1e6

    before, empty = likes(stack.blogs - 1), memory()
    with _opened(stack, streams) as readers:
        beside = {"quiet": likes(stack.blogs // 2), "busy": likes(stack.blogs - 1)}
        figures.add("Open streams", len(readers))
        figures.add("More memory, MB", memory() - empty)
        figures.add("Seconds until all have a like", _delay(stack, callers, readers))
    alone = (before + likes(stack.blogs - 1)) / 2
    figures.add("Likes/s with no stream, before and after", alone)
    for kind, rate in beside.items():
        figures.add(f"Likes beside {kind} streams, %", 100 * rate / alone)


@contextmanager
def _opened(stack: Stack, streams: int) -> Iterator[list[socket.socket]]:
    pages = [
        [*random.sample(range(stack.blogs // 2 + 1, stack.blogs), PAGE - 1), stack.blogs]
        for _ in range(PAGES)
    ]
    with ExitStack() as cleanup:
        readers = []
        for n in range(streams):
            reader = socket.create_connection(("127.0.0.1", stack.web.port), 30)
            readers.append(cleanup.enter_context(reader))
            ids = ",".join(map(str, pages[n % PAGES]))
            address = f"X-Forwarded-For: 10.0.{n // 250}.{n % 250}"
            head = f"GET /api/v1/streams/blog?ids={ids} HTTP/1.1\r\nHost: localhost\r\n{address}"
            reader.sendall(f"{head}\r\n\r\n".encode())
            if n >= OPENED_AT_ONCE:
                _expect_start(readers[n - OPENED_AT_ONCE])
        for reader in readers[-OPENED_AT_ONCE:]:
            _expect_start(reader)
        yield readers


def _expect_start(reader: socket.socket) -> None:
    if not (answer := reader.recv(65536)).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"A stream was refused: {answer!r}")


def _delay(stack: Stack, callers: Callers, readers: list[socket.socket]) -> float:
    with selectors.DefaultSelector() as waiting:
        for reader in readers:
            reader.setblocking(False)
            with suppress(BlockingIOError):
                while reader.recv(1 << 20):
                    pass
            waiting.register(reader, selectors.EVENT_READ)
        login = {"Authorization": f"Bearer {callers.secrets[0]}"}
        url = f"{stack.web.url}{THUMBS}/{stack.blogs}"
        state = httpx.put(url, headers=login, trust_env=False).raise_for_status().json()
        event = f'"id":"{stack.blogs}","count":{state["count"]},'.encode()
        started = time.perf_counter()

        def all_have_it() -> bool:
            for key, _ in waiting.select(1):
                if event in key.fileobj.recv(1 << 20):
                    waiting.unregister(key.fileobj)
            return not waiting.get_map()

        wait_for(all_have_it, "A stream did not get the like.", pause=0.01)
        return time.perf_counter() - started
