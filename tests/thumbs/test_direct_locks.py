"""Direct mode beside a host's own transactions, each on a connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import sleep

import pytest
from django.db import connections, transaction

from tests.likes import assert_settled
from thumbs import services
from thumbs.cache import direct, viewing
from thumbs.models import Deletion, Thumb, ViewCount
from thumbs.ops import jobs
from thumbs.registry import register_external, unregister
from thumbs.sync import deletions
from thumbs.values.items import Item
from thumbsite.dev.waiting import wait_for

pytestmark = pytest.mark.database("mysql", "postgres")  # SQLite has one writer.

PATIENCE, PAUSE = 30, 0.12


class Request:
    """A thread that is in a transaction from `begin` to `commit`."""

    def __init__(self, server):
        self._server, self._thread, self._stack = server, ThreadPoolExecutor(1), ExitStack()

    def do(self, work, *args):
        return self._thread.submit(work, *args).result(PATIENCE)

    def start(self, work, *args):
        """Return once the work has ended or waits for a lock."""
        future = self._thread.submit(work, *args)
        # Polled any faster, InnoDB never refreshes its list of transactions.
        sleep(PAUSE)
        wait_for(lambda: future.done() or self._server.query(self._server.LOCK_WAITS), pause=PAUSE)
        return future

    def begin(self):
        self.do(lambda: self._stack.enter_context(transaction.atomic()))
        return self

    def commit(self):
        self.do(self._stack.close)

    def end(self):
        self._thread.submit(self._stack.close)
        self._thread.submit(connections.close_all)


@pytest.fixture
def requests(settings, database_server, make_user, make_blog):
    settings.THUMBS_CACHE = None
    register_external("song")
    services.like(make_user(), make_blog())  # The first write makes the shared rows.
    both = Request(database_server), Request(database_server)
    yield both
    for each in both:
        each.end()
    for each in both:
        each._thread.shutdown()
    try:
        assert jobs.compensate(dry_run=True).drifted == 0
        assert not Deletion.objects.exists()
    finally:
        unregister("song")


@pytest.mark.parametrize("in_transaction", [False, True])
def test_a_saved_row_can_be_liked_while_another_user_likes_it(
    requests, alice, bob, blog, in_transaction, monkeypatch
):
    monkeypatch.setattr("thumbs.db.locks.CONFLICT_TRIES", 1)
    first, second = requests
    first.begin().do(blog.save)
    other = (second.begin() if in_transaction else second).start(services.like, bob, blog)
    assert first.do(services.like, alice, blog).count == 1
    first.commit()
    assert other.result(PATIENCE).count == 2
    second.commit()
    assert_settled(blog, alice, bob)


def test_a_liked_row_can_be_saved_while_another_request_saves_it(requests, alice, bob, blog):
    first, second = requests
    first.begin().do(services.like, alice, blog)
    other = second.begin().start(lambda: (blog.save(), services.like(bob, blog)))
    first.do(blog.save)
    first.commit()
    other.result(PATIENCE)
    second.commit()
    assert_settled(blog, alice, bob)


def test_a_saved_row_can_be_deleted_while_another_user_likes_it(requests, alice, bob, blog):
    first, second = requests
    services.like(alice, blog)
    first.begin().do(blog.save)
    other = second.start(services.set_many, [(str(bob.pk), "blog", blog.pk, True)])
    first.do(type(blog).objects.filter(pk=blog.pk).delete)
    first.commit()
    assert other.result(PATIENCE)[0].code == "item_not_found"
    assert Thumb.objects.count() == 1


def test_an_open_transaction_holds_up_no_other_item(
    requests, alice, bob, make_user, make_blog, monkeypatch
):
    monkeypatch.setattr(direct, "RANK_EVERY", 1)
    (first, second), leaver = requests, make_user()
    liked, doomed, free, also_doomed = (make_blog() for _ in "1234")
    for blog in (liked, doomed, also_doomed):
        services.like(leaver if blog is liked else alice, blog)
    first.begin().do(services.like, alice, liked)
    first.do(services.like, alice, "song", "a")
    first.do(doomed.delete)
    first.do(leaver.delete)
    assert second.do(services.like, bob, free).count == 1
    assert second.do(services.like, bob, "song", "b").count == 1
    second.do(also_doomed.delete)
    first.commit()
    assert_settled(liked, alice)


def test_an_external_items_likes_take_turns(requests, alice, bob):
    first, second = requests
    first.begin().do(services.like, alice, "song", "a")
    other = second.start(services.like, bob, "song", "a")
    first.commit()
    assert other.result(PATIENCE).count == 2


def test_a_users_deletion_takes_a_like_that_was_under_way(requests, make_user, blog):
    (first, second), leaver = requests, make_user()
    first.begin().do(services.like, leaver, blog)
    deletion = second.start(leaver.delete)
    first.commit()
    deletion.result(PATIENCE)
    assert_settled(blog)


def test_a_users_deletion_leaves_items_in_use_until_it_commits(requests, bob, make_user, blog):
    (first, second), leaver = requests, make_user()
    for item in ((blog,), ("song", "a")):
        services.like(leaver, *item)
    first.begin().do(blog.save)
    first.do(services.like, bob, "song", "a")
    second.begin().do(leaver.delete)
    first.do(services.like, bob, blog)
    first.commit()
    second.commit()
    assert_settled(blog, bob)
    assert Thumb.objects.filter(item_type="song").count() == 1


def test_an_external_item_can_be_changed_while_another_request_deletes_it(requests, alice):
    first, second = requests
    services.set_item("song", "a", group="old")
    first.begin().do(services.like, alice, "song", "a")
    other = second.begin().start(services.delete_item, "song", "a")
    first.do(lambda: services.set_item("song", "a", group="new"))
    first.commit()
    other.result(PATIENCE)
    second.commit()
    assert not Thumb.objects.filter(item_type="song").exists()


def test_a_deletion_waits_for_no_item_that_another_left_unfinished(requests, alice, bob, blog):
    first, second = requests
    services.like(alice, blog)
    services.like(bob, "song", "a")
    deletions.item_deleted(Item.of("song", "a"))  # As if its process had died here.
    first.begin().do(services.set_item, "song", "a")
    assert second.begin().start(blog.delete).done()
    first.commit()
    second.commit()
    assert Thumb.objects.count() == 1


def test_a_merge_starts_again_if_it_deadlocks_with_the_sources_likes(
    requests, alice, bob, make_blog
):
    (first, second), earlier, later = requests, make_blog(), make_blog()
    services.like(alice, earlier)
    first.begin().do(services.like, alice, later)
    merge = second.start(services.merge_users, alice, bob)
    first.do(services.unlike, alice, earlier)
    first.commit()
    merge.result(PATIENCE)
    assert_settled(earlier)
    assert_settled(later, bob)


def test_a_view_is_dropped_if_its_transaction_deletes_the_item(requests, alice, monkeypatch):
    monkeypatch.setattr(viewing, "in_isolated_tests", lambda: False)
    register_external("clip", views=True, listed=True)
    try:
        services.set_item("clip", "a")
        with transaction.atomic():
            services.view(alice, "clip", "a")
            services.delete_item("clip", "a")
    finally:
        unregister("clip")
    assert not ViewCount.objects.exists()
