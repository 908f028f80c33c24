"""Handing one kind of blocking work from an event loop to a bounded number of threads."""

import logging
from asyncio import AbstractEventLoop, TimerHandle, get_running_loop
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import Generic, TypeVar

logger = logging.getLogger(__name__)

Job = TypeVar("Job")

_LOOK_EVERY = 0.1


class Lane(Generic[Job]):
    """A thread takes all that waits, up to `at_once` jobs, and never waits for more.

    `work` runs on the thread, and must not raise. Everything else runs on the loop: `then` gets
    the jobs that were worked on, and `refuse` each one that found no room or waited too long.
    Another thread joins in once the latest has been busy for `patience` seconds.
    """

    def __init__(
        self,
        name: str,
        work: Callable[[list[Job]], object],
        then: Callable[[list[Job]], object],
        refuse: Callable[[Job], object],
        *,
        threads: int,
        room: int,
        deadline: float,
        at_once: int = 1,
        patience: float = 0,
    ) -> None:
        self._name, self._work, self._then, self._refuse = name, work, then, refuse
        self._threads, self._room, self._deadline = threads, room, deadline
        self._at_once, self._patience = at_once, patience
        self._waiting: deque[tuple[float, Job]] = deque()
        self._idle: list[SimpleQueue[list[Job]]] = []  # Each thread's inbox, the warmest last.
        self._busy = 0
        self._began = 0.0
        self._due = False
        self._timer: TimerHandle | None = None

    def put(self, job: Job) -> None:
        if len(self._waiting) >= self._room:
            self._refuse(job)
            return
        self._waiting.append((monotonic(), job))
        if not self._due:  # Later, so that what came in the same turn of the loop goes along.
            self._due = True
            get_running_loop().call_soon(self._dispatch)

    def _dispatch(self) -> None:
        loop, waiting, now = get_running_loop(), self._waiting, monotonic()
        while waiting and now - waiting[0][0] > self._deadline:
            self._refuse(waiting.popleft()[1])
        while waiting and self._busy < self._threads:
            if self._busy and now - self._began < self._patience:
                break
            jobs = [waiting.popleft()[1] for _ in range(min(len(waiting), self._at_once))]
            self._busy, self._began = self._busy + 1, now
            (self._idle.pop() if self._idle else self._start(loop)).put(jobs)
        self._due = bool(waiting)  # If so, a thread that ends or the timer will look again.
        if waiting and not self._timer:
            pause = self._patience if self._busy < self._threads else _LOOK_EVERY
            self._timer = loop.call_later(pause, self._look_again)

    def _look_again(self) -> None:
        self._timer = None
        self._dispatch()

    def _start(self, loop: AbstractEventLoop) -> SimpleQueue[list[Job]]:
        inbox: SimpleQueue[list[Job]] = SimpleQueue()

        def serve() -> None:
            while True:
                jobs = inbox.get()
                try:
                    self._work(jobs)
                finally:
                    loop.call_soon_threadsafe(self._ended, inbox, jobs)

        Thread(target=serve, name=self._name, daemon=True).start()
        return inbox

    def _ended(self, inbox: SimpleQueue[list[Job]], jobs: list[Job]) -> None:
        self._busy -= 1
        self._idle.append(inbox)
        self._dispatch()
        self._then(jobs)
