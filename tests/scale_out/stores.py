"""Moving a test to another Redis, and liking while that Redis is in trouble."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, product
from threading import Event

from django.db import connection

from tests.likes import assert_settled, sync
from tests.waiting import wait_for
from thumbs import services
from thumbs.errors import Unavailable
from thumbs.redis.keys import shard_of
from thumbsite import redis_settings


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


@contextmanager
def traffic(users, blogs):
    """Like, unlike and sync in threads. At the end, assert that every answered change is stored.

    It gives a function that waits until some more changes have been answered.
    """
    stop, answered = Event(), []

    def press(user):
        for action, blog in cycle(product((services.like, services.unlike), blogs)):
            if stop.is_set():
                break
            persist(action, user, "blog", blog.pk)
            answered.append((user, blog, action is services.like))

    def store():
        while not stop.wait(0.05):
            persist(sync)

    def run(work, *args):
        try:
            work(*args)
        finally:
            connection.close()

    def flow(changes=50):
        goal = len(answered) + changes
        wait_for(lambda: len(answered) >= goal or any(each.done() for each in running))

    with ThreadPoolExecutor(len(users) + 1) as pool:
        running = [pool.submit(run, store), *(pool.submit(run, press, user) for user in users)]
        try:
            flow()
            yield flow
            flow()
        finally:
            stop.set()
        for each in running:
            each.result()
    persist(sync)
    final = {(user, blog): liked for user, blog, liked in answered}
    for blog in blogs:
        assert_settled(blog, *[user for user in users if final.get((user, blog))])
