"""Clients that like and unlike over HTTP, and keep a ledger of what they were told."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, product, zip_longest
from threading import Event

import httpx

from thumbsite.drill.people import WEIGHTS, Headers
from thumbsite.drill.stack import DrillError, Stack

CLIENTS = 8
PAUSE = 0.015  # Between one client's requests.
TIMEOUT = 2  # Shorter than a fault, so that clients give up on requests that still take effect.
STREAK = 40  # So many acknowledgements in a row mean that every shard takes writes.

Pair = tuple[int, int]  # Person and blog.
Likes = Mapping[Pair, str]  # The reaction of each pair that has one.


@dataclass(frozen=True, slots=True)
class Write:
    pair: Pair
    reaction: str | None  # None for an unlike.
    sent_at: float
    ended_at: float
    status: int | None  # None if there was no answer.
    clock: tuple[float, float]  # The same two moments, by the product's clock.

    @property
    def acknowledged(self) -> bool:
        return self.status == httpx.codes.OK


class Clients:
    """Each owns some users, and changes each of their pairs at most once.

    So no later write can hide a lost one. A write that was not acknowledged is sent once more,
    which gives it the chance to count twice. One more sends only what must be refused, and
    another views.
    """

    def __init__(self, stack: Stack, before: Likes) -> None:
        self.ledger: list[Write] = []
        self.refusals: Counter[int] = Counter()  # By status.
        self.wrong_answers: list[str] = []
        self.views: Counter[bool] = Counter()  # By whether they were counted.
        self._stack = stack
        self._before = before
        self._wanted: dict[Pair, str | None] = {}
        self._stop = Event()

    @contextmanager
    def writing(self) -> Iterator[None]:
        users = self._stack.people.numbers
        with ThreadPoolExecutor(CLIENTS + 2) as pool:
            jobs = [pool.submit(self._write, users[n::CLIENTS]) for n in range(CLIENTS)]
            jobs.append(pool.submit(self._pester, users.copy()))
            jobs.append(pool.submit(self._view))
            try:
                yield
            finally:
                self._stop.set()
        for job in jobs:
            job.result()

    def streak_since(self, moment: float, length: int = STREAK) -> list[Write] | None:
        """Give the first run of writes after `moment` that were all accepted, if there is one."""
        streak: list[Write] = []
        for write in self.ledger:
            if write.sent_at > moment:
                streak = [*streak, write] if write.acknowledged else []
                if len(streak) == length:
                    return streak
        return None

    def refused_since(self, moment: float) -> bool:
        return any(write.sent_at > moment and write.status == 503 for write in self.ledger)

    def _write(self, users: Sequence[int]) -> None:
        with self._stack.client(TIMEOUT) as client:
            for pair in self._plan(users):
                if self._stop.is_set():
                    return
                if not self.send(client, pair):
                    self.send(client, pair)
        raise DrillError("A client has run out of pairs.")

    def _plan(self, users: Sequence[int]) -> Iterator[Pair]:
        """Shuffle the pairs, with a liked one after every two others while there are any."""
        pairs = list(product(users, self._stack.blog_ids))
        random.shuffle(pairs)
        new = [pair for pair in pairs if pair not in self._before]
        liked = [pair for pair in pairs if pair in self._before]
        return filter(None, chain.from_iterable(zip_longest(new[::2], new[1::2], liked)))

    def _choose(self, pair: Pair) -> str | None:
        """A liked pair is unliked or gets another reaction. A second try asks for the same."""
        others = [name for name in WEIGHTS if name != self._before.get(pair)]
        unlikes = pair in self._before and random.getrandbits(1)
        return self._wanted.setdefault(pair, None if unlikes else random.choice(others))

    def send(self, client: httpx.Client, pair: Pair, *, may_be_refused: bool = False) -> bool:
        user, blog = pair
        reaction, clock = self._choose(pair), self._stack.clock
        sent_at, sent_by_clock = time.time(), clock.now()
        allowed = {200, 401} if may_be_refused else {200}
        status = self._call(client, reaction, blog, partial(self._stack.login, user), allowed)
        write = Write(pair, reaction, sent_at, time.time(), status, (sent_by_clock, clock.now()))
        self.ledger.append(write)
        self._stop.wait(PAUSE if write.acknowledged else 5 * PAUSE)
        return write.acknowledged

    def _view(self) -> None:
        """Each view is a new viewer's, and is sent once."""
        with self._stack.client(TIMEOUT) as client:
            while not self._stop.wait(2 * PAUSE):
                url, counted = f"/api/v1/views/blog/{random.choice(self._stack.blog_ids)}", False
                headers = self._stack.people.visitor() | {"User-Agent": f"{random.random()}"}
                with suppress(httpx.TransportError):
                    counted = client.post(url, headers=headers).json().get("counted", False)
                self.views[counted] += 1

    def _pester(self, users: Sequence[int]) -> None:
        """Send wrong credentials, like a blog that is not there, and exceed an address's limit."""
        people, blog = self._stack.people, self._stack.unliked_blog

        def greedy(_: int) -> Headers:
            return people.login(users[0]) | {"X-Forwarded-For": "10.1.0.0"}

        calls = [
            ("like", blog, people.wrong_login, {401}),
            ("like", blog + 1, people.login, {404}),
            (None, blog, greedy, {200, 429}),
        ]
        with self._stack.client(TIMEOUT) as client:
            for reaction, target, login, allowed in cycle(calls):
                if self._stop.wait(PAUSE):
                    return
                headers = partial(login, random.choice(users))
                if status := self._call(client, reaction, target, headers, allowed):
                    self.refusals[status] += 1

    def _call(
        self,
        client: httpx.Client,
        reaction: str | None,
        blog: int,
        login: Callable[[], Headers],
        allowed: Set[int],
    ) -> int | None:
        method, body = ("PUT", {"reaction": reaction}) if reaction else ("DELETE", None)
        path, offset = f"/api/v1/thumbs/blog/{blog}", self._stack.clock.offset
        try:
            answer = client.request(method, path, json=body, headers=login())
        except httpx.TransportError:
            return None
        # A JWT from before a jump of the clock is rightly refused after it.
        outdated = answer.status_code == 401 and offset != self._stack.clock.offset
        if answer.status_code not in {*allowed, 503} and not outdated:
            self.wrong_answers.append(f"{answer.status_code} to {method}, {answer.text[:200]}")
        return answer.status_code
