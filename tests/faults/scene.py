"""One blog and its crowd, caught with a slice that takes several windows, chunks and releases."""

from contextlib import suppress

import pytest

from tests.faults.interrupts import Killed, before, die
from tests.likes import assert_settled, stored_likers, sync
from thumbs import selectors, services
from thumbs.redis import slices
from thumbs.redis.keys import shard_of
from thumbs.sync.loop import Loop
from thumbs.values.items import Item


def points(**calls):
    """Parametrize a test with the moment before each Redis call of these kinds."""
    moments = [(name, skip) for name, number in calls.items() for skip in range(number)]
    return pytest.mark.parametrize(("call", "skip"), moments)


each_point_of_a_sync = points(seal=7, read_slice=3, release=6)
each_point_of_a_heal = points(seal=8, close=1, read_slice=2, release=2, SCAN=2, forget=2)


class Scene:
    def __init__(self, blog, users):
        self.blog, self.users = blog, users
        self.item = Item.of("blog", blog.pk)
        self.shard = shard_of(self.item)
        self.likers = set()

    def like(self, *users):
        for user in users:
            assert services.like(user, "blog", self.blog.pk).changed
            self.likers.add(user)

    def unlike(self, *users):
        for user in users:
            assert services.unlike(user, "blog", self.blog.pk).changed
            self.likers.discard(user)

    def fill_a_slice(self):
        """The first user takes a stored like back, and the next five like the blog."""
        self.like(self.users[0])
        sync()
        self.unlike(self.users[0])
        self.like(*self.users[1:6])

    def drain(self):
        Loop(self.shard).drain()

    def drain_until(self, call, skip=0):
        with suppress(Killed), before(call, die, skip=skip):
            self.drain()

    def stored(self):
        pks = stored_likers(self.blog.pk)
        return {user for user in self.users if user.pk in pks}

    def assert_live(self):
        states = [selectors.state(user, "blog", self.blog.pk) for user in self.users]
        assert [(state.liked, state.count, state.live) for state in states] == [
            (user in self.likers, len(self.likers), True) for user in self.users
        ]

    def assert_settles(self):
        sync()
        assert not any(backlog.records or backlog.closed for backlog in slices.backlogs())
        assert_settled(self.blog, *self.likers)
        self.assert_live()
