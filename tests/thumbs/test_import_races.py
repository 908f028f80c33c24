"""What a user does later wins over what a file says they did."""

import pytest

from tests.faults.interrupts import before, elsewhere
from tests.likes import assert_settled, sync
from tests.transfer import csv_of, run_import
from thumbs import selectors, services
from thumbs.models import Unlike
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
