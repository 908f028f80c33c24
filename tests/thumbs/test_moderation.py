"""Removing all likes of one user."""

import sys
from itertools import count
from math import inf

import pytest
from django.contrib.admin.models import LogEntry
from django.core.management import call_command

from tests.downtime import redis_down
from tests.likes import assert_settled, periodic_sync, sync
from tests.lists import external
from thumbs import registry, services
from thumbs.admin import actions
from thumbs.db import paging, stored
from thumbs.models import DailyCount, Removal, Thumb
from thumbs.ops import moderation
from thumbs.redis.keys import shards
from thumbs.sync import runs
from thumbsite.celery import app


@pytest.fixture
def blogs(alice, bob, make_blog, monkeypatch):
    """Seven blogs with stored likes of alice, all of one millisecond. Bob likes the first."""
    monkeypatch.setattr(moderation, "BATCH", 2)
    made = [make_blog() for _ in range(7)]
    services.set_many([(str(alice.pk), "blog", blog.pk, True) for blog in made])
    services.like(bob, "blog", made[0].pk)
    sync()
    return made


def forget_as_heavy(monkeypatch):
    monkeypatch.setattr(stored, "HEAVY", 2)
    for shard in shards():
        runs.rebuild(shard)


@pytest.mark.parametrize("heavy", [False, pytest.param(True, marks=pytest.mark.with_redis)])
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


@pytest.mark.parametrize("options", [{}, {"listed": True}, {"self_likes": False}])
def test_likes_go_whatever_rule_their_items_have(alice, options):
    with external("clip", reactions=["up", "love"], **options):
        for clip in ("open", "closed"):
            services.set_item("clip", clip, owner="someone")
            services.like(alice, "clip", clip, reaction="love")
        services.set_item("clip", "closed", open=False)
        sync()
        assert moderation.begin_removal(alice, budget=inf) == (2, True)
        sync()
        assert not Thumb.objects.exists()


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


def likers():
    sync()
    return list(Thumb.objects.values_list("user", flat=True))


def remove_in_the_admin(admin_client, user):
    url = f"/admin/thumbs/dashboard/remove/{user.pk}/"
    return admin_client.post(url, {"post": "yes"}, follow=True).text


@pytest.mark.parametrize("work", [periodic_sync, lambda: call_command("sync_thumbs")])
@pytest.mark.with_redis
def test_the_periodic_work_finishes_with_no_message(
    admin_client, blogs, alice, bob, monkeypatch, work
):
    forget_as_heavy(monkeypatch)
    monkeypatch.setattr(actions, "REQUEST_SECONDS", 0)
    assert "A worker is removing" in remove_in_the_admin(admin_client, alice)
    work()
    assert likers() == [bob.pk]


@pytest.mark.with_redis
def test_short_runs_each_go_on_where_the_last_stopped(blogs, alice, bob, monkeypatch):
    forget_as_heavy(monkeypatch)
    moderation.begin_removal(alice, budget=0)
    monkeypatch.setattr(moderation, "monotonic", count().__next__)
    for left in (6, 4, 2, 1):
        moderation.work_off(budget=2)  # One batch.
        assert len(likers()) == left


@pytest.mark.with_redis
def test_a_removal_whose_process_dies_is_finished(blogs, alice, bob, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(paging.Range, "first", lambda *_: sys.exit())
        forget_as_heavy(patch)
        with pytest.raises(SystemExit):
            moderation.begin_removal(alice, budget=inf)
    call_command("sync_thumbs")
    assert likers() == [bob.pk]


@pytest.mark.with_redis
def test_a_removal_asked_for_while_redis_is_down_is_finished(admin_client, blogs, alice, bob):
    with redis_down():
        assert "A worker is removing" in remove_in_the_admin(admin_client, alice)
    call_command("sync_thumbs")
    assert likers() == [bob.pk]


def test_a_removal_that_redis_loses_is_done_again(redis, blogs, alice, bob):
    assert moderation.begin_removal(alice, budget=inf) == (7, True)
    redis.flushall()
    call_command("sync_thumbs")
    assert likers() == [bob.pk]


def test_a_like_after_the_removal_stays(blogs, alice, bob):
    moderation.begin_removal(alice, budget=inf)
    services.like(alice, "blog", blogs[0].pk)
    call_command("sync_thumbs")
    assert_settled(blogs[0], alice, bob)
    assert not Removal.objects.exists()


def test_likes_of_a_type_that_this_process_lacks_go_too(alice):
    registry.register_external("clip")
    services.like(alice, "clip", "a")
    registry.unregister("clip")
    sync()
    moderation.begin_removal(alice, budget=inf)
    assert likers() == []


def test_a_removal_that_the_first_release_left_in_the_broker_is_finished(blogs, alice, bob):
    app.tasks["thumbs.continue_removal"](str(alice.pk), None)
    periodic_sync()
    assert likers() == [bob.pk]
