"""What a user does later wins over what a file says they did."""

import pytest

from tests.faults.interrupts import before, elsewhere
from tests.likes import assert_settled, sync
from tests.transfer import csv_of, run_import
from thumbs import selectors, services
from thumbs.db import stored
from thumbs.models import Unlike
from thumbs.redis.keys import shards
from thumbs.transfer import importing


@pytest.mark.parametrize("call", ["queue", "read_slice", "release"])
@pytest.mark.parametrize("synced", [False, True])
@pytest.mark.with_redis
def test_an_unlike_during_the_import_stands(tmp_path, alice, bob, blog, monkeypatch, call, synced):
    monkeypatch.setattr(importing, "BATCH", 1)
    selectors.state(alice, "blog", blog.pk)
    rows = [(alice.pk, "blog", blog.pk), (bob.pk, "blog", blog.pk)]

    def take_back():
        for user in (alice, bob):
            services.unlike(user, "blog", blog.pk)
        if synced and call == "queue":  # At the other moments, the import holds the sync's lock.
            sync()

    with before(call, lambda: elsewhere(take_back)):
        assert not run_import(tmp_path, csv_of(*rows)).failed
    sync()
    assert_settled(blog)
    assert not selectors.state(alice, "blog", blog.pk).liked


def test_a_second_run_brings_back_nothing_and_a_newer_like_is_taken(tmp_path, alice, blog):
    rows = csv_of((alice.pk, "blog", blog.pk))
    run_import(tmp_path, rows)
    assert services.unlike(alice, "blog", blog.pk).changed
    sync()
    run_import(tmp_path, rows)
    assert_settled(blog)

    Unlike.objects.update(unliked_at="2020-01-01T00:00Z")
    run_import(tmp_path, rows)
    assert_settled(blog, alice)


def test_a_deleted_user_leaves_no_trace_of_an_unlike(alice, blog):
    services.like(alice, "blog", blog.pk)
    services.unlike(alice, "blog", blog.pk)
    sync()
    assert Unlike.objects.exists()
    alice.delete()
    sync()
    assert not Unlike.objects.exists()


@pytest.mark.parametrize("heavy", [False, True])
@pytest.mark.parametrize("busy", [False, True])
@pytest.mark.with_redis
def test_a_cached_user_sees_every_imported_like(
    tmp_path, redis, settings, monkeypatch, alice, make_blog, heavy, busy
):
    """A `busy` user changes two likes while the import is being released."""
    settings.THUMBS_SHARDS = 1
    monkeypatch.setattr(stored, "HEAVY", 1 if heavy else 100)
    kept, dropped, added, once_liked, *unseen = blogs = [make_blog() for _ in range(6)]

    def liked():
        states = selectors.states(alice, "blog", [blog.pk for blog in blogs])
        return {blog for blog, state in zip(blogs, states, strict=True) if state.liked}

    def act():
        if busy:
            services.unlike(alice, dropped)
            services.like(alice, added)

    for blog in (kept, dropped, once_liked):
        services.like(alice, blog)
    sync()
    redis.flushall()
    services.unlike(alice, once_liked)
    sync()
    assert liked() == {kept, dropped}

    rows = csv_of(*((alice.pk, "blog", blog.pk) for blog in (kept, once_liked, *unseen)))
    with before("release", lambda: elsewhere(act)):
        assert not run_import(tmp_path, rows, "--restore").failed

    expected = {kept, added if busy else dropped, once_liked, *unseen}
    assert liked() == expected
    sync()
    assert redis.exists(f"{shards()[0].likes}{alice.pk}") != busy
    assert liked() == expected
