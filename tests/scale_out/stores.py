"""Moving a test to another Redis, and liking while that Redis is in trouble."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from threading import Event, Lock

from django.db import connection

from tests.likes import assert_settled, stored_likers, sync
from thumbs import services
from thumbs.errors import Unavailable
from thumbs.redis.keys import shard_of
from thumbsite import redis_settings
from thumbsite.dev.waiting import wait_for
from users.models import User

CLIENTS = 3


def use(settings, url, **others):
    """Set what REDIS_URL would."""
    derived = redis_settings.from_url(url)
    settings.CACHES = {**settings.CACHES, "thumbs": derived.cache}
    defaults = {"THUMBS_SHARDS": derived.shards, "THUMBS_MIN_REPLICAS": derived.min_replicas}
    for name, value in (defaults | others).items():
        setattr(settings, name, value)


def shard_of_blog(blog):
    return shard_of(f"blog:{blog.pk}")


def syncs_by(worker):
    """Count the messages that reached a worker. With no broker, beat stores the likes itself."""
    return len(re.findall(r"thumbs\.tasks\.sync\[.*\] received", worker.log.read_text()))


def persist(action, *args):
    """Send a request again until it is served, as a client does after a 503."""

    def attempt():
        with suppress(Unavailable):
            return [action(*args)]

    return wait_for(attempt)[0]


class LostChanges(AssertionError):
    pass


class Traffic:
    """Likes, unlikes and syncs, in threads.

    Users keep arriving, so the last change of a pair is never made again, and its loss would show.
    """

    def __init__(self, blogs):
        self._blogs = blogs
        self._answered, self._refusals, self._jobs = [], 0, []
        self._syncing, self._stop = Lock(), Event()

    @contextmanager
    def flowing(self):
        """At the end, assert that every answered change is stored."""
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            self._jobs = [pool.submit(_in_thread, self._press, n) for n in range(CLIENTS)]
            self._jobs.append(pool.submit(_in_thread, self._store))
            try:
                self.flow()
                yield self
                self.flow()
            finally:
                self._stop.set()
            for job in self._jobs:
                job.result()
        persist(sync)
        self._check()

    def flow(self, changes=50, *, unless=lambda: False):
        """Wait until some more changes have been answered."""
        goal, jobs = len(self._answered) + changes, self._jobs
        wait_for(lambda: len(self._answered) >= goal or unless() or any(j.done() for j in jobs))

    def fail_over(self, servers):
        """Kill a primary that has taken changes which neither its replicas nor MySQL have."""
        with self._syncing, servers.replicas_cut_off() as primary:
            before = self._refusals
            self.flow(CLIENTS * 2 * len(self._blogs), unless=lambda: self._refusals > before)
            primary.kill()
        servers.wait_for_failover()
        servers.revive(primary)

    def _press(self, client):
        for number in count():
            user = User.objects.create(username=f"client{client}-{number}")
            likes = [(services.like, blog) for blog in self._blogs]
            for action, blog in likes + [(services.unlike, blog) for blog in self._blogs[::6]]:
                if self._stop.is_set():
                    return
                persist(self._send, action, user, blog)

    def _send(self, action, user, blog):
        try:
            action(user, "blog", blog.pk)
        except Unavailable:
            self._refusals += 1
            raise
        self._answered.append((user, blog, action is services.like))

    def _store(self):
        while not self._stop.wait(0.05):
            with self._syncing, suppress(Unavailable):
                sync()

    def _check(self):
        final = {(user, blog): liked for user, blog, liked in self._answered}
        stored = {blog: stored_likers(blog.pk) for blog in self._blogs}
        lost = [(u, blog) for (u, blog), liked in final.items() if liked != (u.pk in stored[blog])]
        if lost:
            raise LostChanges(lost)
        for blog in self._blogs:
            likers = [user for (user, item), liked in final.items() if liked and item == blog]
            assert_settled(blog, *likers)


def _in_thread(work, *args):
    try:
        work(*args)
    finally:
        connection.close()
