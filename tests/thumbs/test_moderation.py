"""Removing all likes of one user."""

import json
from math import inf

import pytest
from django.contrib.admin.models import LogEntry

from tests.likes import assert_settled, sync
from thumbs import services
from thumbs.admin import actions
from thumbs.db import stored
from thumbs.models import DailyCount, Thumb
from thumbs.ops import moderation
from thumbs.redis.keys import shards
from thumbs.sync import runs


@pytest.fixture
def blogs(alice, bob, make_blog, monkeypatch):
    """Seven blogs with stored likes of alice, all of one millisecond. Bob likes the first."""
    monkeypatch.setattr(moderation, "BATCH", 2)
    made = [make_blog() for _ in range(7)]
    services.set_many([(str(alice.pk), "blog", blog.pk, True) for blog in made])
    services.like(bob, "blog", made[0].pk)
    sync()
    return made


@pytest.fixture
def queued(monkeypatch):
    """The arguments of the tasks that were sent to the broker."""
    calls = []
    monkeypatch.setattr(
        moderation.continue_removal, "apply_async", lambda args, **_: calls.append(json.dumps(args))
    )
    return calls


def forget_as_heavy(monkeypatch):
    monkeypatch.setattr(stored, "HEAVY", 2)
    for shard in shards():
        runs.rebuild(shard)


@pytest.mark.parametrize("heavy", [False, True])
def test_stored_and_pending_likes_of_every_type_go(blogs, alice, bob, heavy, monkeypatch):
    if heavy:
        forget_as_heavy(monkeypatch)
    comment = blogs[0].comments.create(author=bob, content="Hello")
    services.like(alice, "comment", comment.pk)
    assert moderation.begin_removal(alice, budget=inf) == (8, True)
    assert moderation.begin_removal(alice, budget=inf) == (0, True)
    sync()
    assert_settled(blogs[0], bob)
    assert Thumb.objects.count() == sum(DailyCount.objects.values_list("count", flat=True)) == 1


def test_likes_of_deleted_items_do_not_stop_it(blogs, alice):
    for blog in blogs[:5]:
        blog.delete()
    assert moderation.begin_removal(alice, budget=inf) == (2, True)


def test_the_action_asks_first_and_is_logged(admin_client, blogs, alice, bob):
    form = {"action": "remove_all_likes", "_selected_action": alice.pk}
    assert "cannot be undone" in admin_client.post("/admin/users/user/", form).text
    assert_settled(blogs[0], alice, bob)
    admin_client.post("/admin/users/user/", form | {"post": "yes"})
    sync()
    assert_settled(blogs[0], bob)
    entry = LogEntry.objects.get()
    assert entry.get_edited_object() == alice
    assert entry.change_message == "Remove all likes: Removed 7 likes."


def test_workers_go_on_where_a_request_ran_out_of_time(
    admin_client, blogs, alice, bob, queued, monkeypatch
):
    forget_as_heavy(monkeypatch)
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 0)
    url = f"/admin/thumbs/dashboard/remove/{alice.pk}/"
    assert "A worker is removing" in admin_client.post(url, {"post": "yes"}, follow=True).text

    clock = iter(range(0, 1000, moderation.TASK_SECONDS - 1))  # One batch to a task.
    monkeypatch.setattr(moderation, "monotonic", lambda: next(clock))
    for message in queued:
        moderation.continue_removal(*json.loads(message))
    assert len(queued) == 5
    sync()
    assert list(Thumb.objects.values_list("user", flat=True)) == [bob.pk]
