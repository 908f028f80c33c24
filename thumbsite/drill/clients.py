"""Clients that like and unlike over HTTP, and keep a ledger of what they were told."""

import random
import time
from collections.abc import Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, product, zip_longest
from threading import Event

import httpx

from thumbsite.drill.stack import DrillError, Stack

CLIENTS = 8
PAUSE = 0.015  # Between one client's requests.
TIMEOUT = 2  # Shorter than a fault, so that clients give up on requests that still take effect.
STREAK = 40  # So many acknowledgements in a row mean that every shard takes writes.

Pair = tuple[int, int]  # User and blog.


@dataclass(frozen=True, slots=True)
class Write:
    pair: Pair
    liked: bool
    sent_at: float
    ended_at: float
    status: int | None  # None if there was no answer.

    @property
    def acknowledged(self) -> bool:
        return self.status == httpx.codes.OK


class Clients:
    """Each owns some users, and turns each of their pairs over at most once.

    So no later write can hide a lost one. A write that was not acknowledged is sent once more,
    which gives it the chance to count twice.
    """

    def __init__(self, stack: Stack, liked: Set[Pair]) -> None:
        self.ledger: list[Write] = []
        self._stack = stack
        self._liked = liked
        self._stop = Event()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with ThreadPoolExecutor(CLIENTS) as pool:
            jobs = [
                pool.submit(self._write, self._stack.user_ids[n::CLIENTS]) for n in range(CLIENTS)
            ]
            try:
                yield
            finally:
                self._stop.set()
        for job in jobs:
            job.result()

    def accepted_since(self, moment: float) -> float | None:
        """Give the time after `moment` from which writes were accepted again, if they were."""
        streak: list[Write] = []
        for write in self.ledger:
            if write.sent_at > moment:
                streak = [*streak, write] if write.acknowledged else []
                if len(streak) == STREAK:
                    return streak[0].ended_at
        return None

    def refused_since(self, moment: float) -> bool:
        return any(write.sent_at > moment and write.status == 503 for write in self.ledger)

    def _write(self, users: range) -> None:
        with self._stack.client(TIMEOUT) as client:
            for pair in self._plan(users):
                if self._stop.is_set():
                    return
                if not self._send(client, pair):
                    self._send(client, pair)
        raise DrillError("A client has run out of pairs.")

    def _plan(self, users: range) -> Iterator[Pair]:
        """Order the pairs at random, with an unlike after every two likes while there are any."""
        pairs = list(product(users, self._stack.blog_ids))
        random.shuffle(pairs)
        likes = [pair for pair in pairs if pair not in self._liked]
        unlikes = [pair for pair in pairs if pair in self._liked]
        return filter(None, chain.from_iterable(zip_longest(likes[::2], likes[1::2], unlikes)))

    def _send(self, client: httpx.Client, pair: Pair) -> bool:
        user, blog = pair
        liked, sent_at = pair not in self._liked, time.time()
        method, path = "PUT" if liked else "DELETE", f"/api/v1/thumbs/blog/{blog}"
        try:
            status = client.request(method, path, headers=self._stack.login(user)).status_code
        except httpx.TransportError:
            status = None
        write = Write(pair, liked, sent_at, time.time(), status)
        self.ledger.append(write)
        self._stop.wait(PAUSE if write.acknowledged else 5 * PAUSE)
        return write.acknowledged
