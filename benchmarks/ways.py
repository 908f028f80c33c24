"""The ways to call the product. Each public method times one. The sync is paused unless said."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any

import orjson

from benchmarks.callers import Callers, member, strangers
from benchmarks.figures import RATE
from benchmarks.ledger import Ledger
from benchmarks.scrape import redis_calls, watching_lag
from benchmarks.timer import Timer
from benchmarks.wrk import SKEW, THUMBS, Run

MOST_IDS = 100
BATCH_SIZE = 500
BATCH = {"path": "/api/v1/thumbs", "connections": 8}
REACTING, REACTIONS = "/api/v1/thumbs/bookmark", ("like", "love", "laugh", "down")
SUSTAINED = 50_000  # Likes for each of the `sync_seconds`.
BEAT_SECONDS = 10
HISTORY = 4  # The likes that a returning user has to begin with.
PREPARING_SECONDS = 120  # At most, for a pass that is not timed.
# Operations a second for which a run is prepared. A faster one ends early.
COLD_CEILING, MIX_CEILING, BATCH_CEILING = 12_000, 15_000, 150_000


class Ways:
    def __init__(
        self, timer: Timer, *, sync_seconds: float, members: int, rate: float | None = None
    ) -> None:
        self.timer, self.stack, self.figures = timer, timer.stack, timer.figures
        self.sync_seconds, self.members = sync_seconds, members
        self.callers, self.ledger = Callers(self.stack), Ledger(self.stack)
        self.cold = ceil(COLD_CEILING * timer.seconds)
        self._rate = rate  # Of the runs beside the sync, if they are not to go at full speed.
        self._have_history = False
        self._one_item = self.stack.blogs + 1
        self.stack.pause_sync()

    def token(self) -> None:
        self._time("token", "spread", self._warm(self.callers.tokens()))

    def service(self) -> None:
        self._time("service", "spread", self._warm(self.callers.through_service(self._regulars)))

    def jwt(self) -> None:
        self._time("jwt", "spread", self._warm(self.callers.browsers(self._regulars)))

    def cookie(self) -> None:
        self._time("cookie", "spread", self._warm(self.callers.cookies))

    def body(self) -> None:
        """As `token`, but each like has a body, as the button's and a reaction's have."""
        self._time("body", "spread", self._warm(self.callers.tokens()), bodies=['{"liked": true}'])

    def reaction(self) -> None:
        """As `body`, but three in four are not the plain reaction."""
        self._react("reaction", bodies=[f'{{"reaction": "{name}"}}' for name in REACTIONS])

    def reaction_query(self) -> None:
        """The same with no body, as in `token`."""
        self._react(
            "reaction_query", bodies=[f"?reaction={name}" for name in REACTIONS], in_query=1
        )

    def view(self) -> None:
        self._warm_items()
        visitors = ["host_page\t"]
        self.timer.send("view", visitors, seconds=self.timer.seconds / 3)
        self.timer.time("view", "view", visitors)

    def one_item(self) -> None:
        self._one_item -= 1
        callers = self._warm(self.callers.tokens())
        self._time("one_item", "one_item", callers, path=f"{THUMBS}/{self._one_item}")

    def new_user(self) -> None:
        self._time_first_requests("new_user", "like", strangers(self.cold))

    def visitor(self) -> None:
        self._time_first_requests("visitor", "states", strangers(self.cold))

    def returning(self) -> None:
        """Users who have rows and likes in MySQL, and nothing in Redis."""
        users = [member(number) for number in range(self.cold)]
        if not self._have_history:
            self.callers.enrol(self.cold)
            self._like_in_batches(user for user in users for _ in range(HISTORY))
            self._have_history = True
        self.stack.manage("rebuild_thumbs")
        self.stack.forget_tickets()
        random.shuffle(users)
        self._time_first_requests("returning", "like", users)

    def half_rate(self) -> None:
        """Half of the rate that `token` has just reached."""
        rate = self.figures.rates("token")[-1] / 2
        callers = self._warm(self.callers.tokens())
        before = redis_calls(self.stack)
        self._time("half_rate", "spread", callers, rate=rate)
        calls = {bound: n - before[bound] for bound, n in redis_calls(self.stack).items()}
        self.figures.add(
            "half_rate: % of Redis calls under 5 ms", 100 * calls["0.005"] / calls["+Inf"]
        )

    def lone(self) -> None:
        callers = self._warm(self.callers.tokens()[:500])
        self._time("lone", "spread", callers, connections=1, seconds=self.timer.brief)

    def states(self) -> None:
        callers = self._warm(self.callers.tokens()[:500])
        self.timer.time(
            "states", "states", callers, ids=MOST_IDS, each=MOST_IDS, seconds=self.timer.brief
        )

    def blog_list(self) -> None:
        callers = self._warm(self.callers.tokens()[:500])
        self.timer.time("blog_list", "get", callers, path="/api/v1/blogs", seconds=self.timer.brief)

    def hot_reads(self) -> None:
        self.timer.time("hot_reads", "anonymous", [], path=f"{THUMBS}/1", seconds=self.timer.brief)

    def token_sync(self) -> None:
        self.ledger.settle()
        callers = self._warm(self.callers.tokens())
        paced = {"rate": self._rate} if self._rate else {}
        self._time_with_sync("token_sync", "spread", callers, callers, **paced)

    def mix(self) -> None:
        self.ledger.settle()
        most = ceil(MIX_CEILING * self.sync_seconds)
        crowd = self.callers.crowd(self.members, 2 * most)
        self._warm_items()
        self._time_with_sync("mix", "mix", crowd[:most], crowd[most:], most=most, skew=SKEW)

    def batch(self) -> None:
        self._time(
            "batch",
            "batch",
            [self.callers.service],
            **self._bulk(BATCH_CEILING * self.timer.seconds),
        )

    def sustained(self) -> None:
        """A fixed number of batched likes beside the sync, until the last is stored."""
        options = self._bulk((self._rate or SUSTAINED) * self.sync_seconds)
        options |= {"seconds": self.sync_seconds + PREPARING_SECONDS}
        options |= {"rate": self._rate / BATCH_SIZE} if self._rate else {}
        with self.stack.syncing(), watching_lag(self.stack) as lags:
            run = self._time("sustained", "batch", [self.callers.service], **options)
        seconds = run.seconds + self.ledger.settle()
        self.figures.add(f"sustained{self.timer.suffix}: largest lag, s", max(lags))
        self.figures.add_run(f"stored{self.timer.suffix}", {RATE: run.changed / seconds})

    def imported(self) -> None:
        """As many likes as `sustained`, from the start of `import_thumbs` to its end."""
        users = random.choices(self._batch_users(), k=ceil(SUSTAINED * self.sync_seconds))
        before, blogs = self.ledger.likes, self.stack.blogs
        seconds = self.stack.timed_import((f"ext:{u}", random.randint(1, blogs)) for u in users)
        self.ledger.recount()
        rate = (self.ledger.likes - before) / seconds
        self.figures.add_run(f"imported{self.timer.suffix}", {RATE: rate})

    def _react(self, work: str, **options: Any) -> None:
        self.ledger.settle()
        callers = self._warm(self.callers.tokens())
        self._warm_items(path=REACTING)
        self.timer.time(work, "spread", callers, path=REACTING, **options)
        self.ledger.recount()

    def _bulk(self, likes: float) -> dict[str, Any]:
        """Warm the cache for so many batched likes, and give the options that send them."""
        bodies = self._batches(random.choices(self._batch_users(), k=ceil(likes)))
        return {"bodies": bodies, "most": len(bodies), "each": BATCH_SIZE, **BATCH}

    def _batch_users(self) -> list[str]:
        """Give the host's users, once they and the items are cached and nothing waits."""
        users = [f"b{number}" for number in range(self.stack.users)]
        self.ledger.settle()
        self.stack.forget_tickets()
        self._warm_items()
        self._like_in_batches(users)
        self.ledger.settle()
        return users

    @cached_property
    def _regulars(self) -> list[str]:
        """Give host's users who have liked before, and so have rows."""
        users = [f"r{number}" for number in range(self.callers.active)]
        self._like_in_batches(users)
        return users

    def _time(self, work: str, kind: str, callers: Sequence[str], **options: Any) -> Run:
        run = self.timer.time(work, kind, callers, **options)
        self.ledger.add(run.net)
        return run

    def _time_first_requests(self, work: str, kind: str, users: list[str]) -> None:
        self._warm_items()
        self._time(work, kind, self.callers.browsers(users), most=len(users))

    def _time_with_sync(
        self, work: str, kind: str, first: Sequence[str], then: Sequence[str], **options: Any
    ) -> None:
        """Time the second of two runs, whose sync has a whole beat's changes to store."""
        options["seconds"] = self.sync_seconds
        with self.stack.syncing():
            lead_in = options | {"seconds": min(self.sync_seconds, BEAT_SECONDS)}
            self.ledger.add(self.timer.send(kind, first, **lead_in).net)
            with watching_lag(self.stack) as lags:
                self._time(work, kind, then, **options)
        self.figures.add(f"{work}{self.timer.suffix}: largest lag, s", max(lags))

    def _warm(self, callers: list[str]) -> list[str]:
        """Load the callers' likes, and give each a ticket with its whole minute to live."""
        self.stack.forget_tickets()
        self._warm_items()
        ids = 1 if len(self.stack.nodes) == 1 else MOST_IDS  # Each shard has its own part of them.
        self._prepare("states", callers, ids=ids, most=len(callers))
        # A few times more, so that each web process has met nearly all of them.
        seconds = self.timer.seconds / 3
        self.timer.send("states", callers, ids=1, most=3 * len(callers), seconds=seconds)
        return callers

    def _warm_items(self, path: str = THUMBS) -> None:
        most = ceil(self.stack.blogs / MOST_IDS)
        self._prepare("every_item", self.callers.tokens()[:1], ids=MOST_IDS, most=most, path=path)

    def _like_in_batches(self, users: Iterable[str]) -> None:
        bodies = self._batches(users)
        run = self._prepare(
            "batch", [self.callers.service], bodies=bodies, most=len(bodies), **BATCH
        )
        self.ledger.add(run.net)

    def _prepare(self, kind: str, callers: Sequence[str], *, most: int, **options: Any) -> Run:
        options = {"connections": 16, "seconds": PREPARING_SECONDS, **options}
        run = self.timer.send(kind, callers, most=most, **options)
        if run.ok != most:
            raise RuntimeError(f"Only {run.ok:,.0f} of {most:,} preparing requests got a 2xx.")
        return run

    def _batches(self, users: Iterable[str]) -> list[str]:
        """Give request bodies in which each user likes a random blog."""
        likes = (
            {"user": user, "type": "blog", "id": random.randint(1, self.stack.blogs), "liked": True}
            for user in users
        )
        batches = iter(lambda: list(islice(likes, BATCH_SIZE)), [])
        return [orjson.dumps({"operations": batch}).decode() for batch in batches]
