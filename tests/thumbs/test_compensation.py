"""Compensation finds every kind of drift, and has the sync repair it."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from blogs.models import Blog
from tests.likes import assert_settled, live_count, sync
from thumbs.models import DailyCount, Thumb, ThumbCount
from thumbs.ops import jobs
from thumbs.redis.keys import shard_of
from thumbs.services import like, set_many, unlike
from thumbs.sync import runs
from thumbs.sync.compensate import Compensator
from thumbs.sync.loop import Loop
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.times import to_ms


def compensate(repair=True):
    return Compensator(repair=repair).run()


@pytest.fixture
def liked(alice, bob, blog):
    like(alice, "blog", blog.pk)
    like(bob, "blog", blog.pk)
    sync()
    return blog


DRIFTS = {
    "count": lambda redis, item: ThumbCount.objects.update(count=7),
    "no count": lambda redis, item: ThumbCount.objects.all().delete(),
    "day": lambda redis, item: DailyCount.objects.update(count=7),
    "mirror": lambda redis, item: Blog.objects.update(thumb_count=7),
    "live": lambda redis, item: redis.set(shard_of(item).count + item, 7),
}


@pytest.mark.parametrize(
    "drift", [*sorted(DRIFTS.keys() - {"live"}), pytest.param("live", marks=pytest.mark.with_redis)]
)
def test_drift_is_reported_then_repaired(redis, liked, alice, bob, drift):
    DRIFTS[drift](redis, f"blog:{liked.pk}")
    assert compensate(repair=False).drifted == 1
    assert compensate(repair=False).drifted == 1
    report = compensate()
    assert (report.drifted, report.examples[0].split(": ")[0]) == (1, f"blog:{liked.pk}")
    assert_settled(liked, alice, bob)
    assert DailyCount.objects.get().count == 2
    assert compensate().drifted == 0


def test_a_mirror_with_no_likes_behind_it_is_cleared(blog):
    Blog.objects.update(thumb_count=3)
    assert compensate().drifted == 1
    assert_settled(blog)


@pytest.mark.with_redis
def test_pending_changes_are_no_drift_and_a_dry_run_leaves_them(liked, alice, bob):
    unlike(alice, "blog", liked.pk)
    assert compensate(repair=False).drifted == 0
    assert Thumb.objects.count() == 2
    assert compensate().drifted == 0
    assert_settled(liked, bob)


@pytest.mark.with_redis
def test_a_dry_run_says_what_a_sealed_slice_kept_it_from_checking(liked, alice):
    unlike(alice, "blog", liked.pk)
    Loop(shard_of(f"blog:{liked.pk}")).turn()
    assert compensate(repair=False).skipped == 1


def test_a_recount_beside_a_pending_unlike_drops_the_count_once(liked, alice, bob, monkeypatch):
    def unlike_then_store(*args):
        monkeypatch.undo()
        unlike(alice, "blog", liked.pk)
        runs.store(*args)
        assert live_count(liked.pk) == 1

    ThumbCount.objects.update(count=9)
    monkeypatch.setattr(runs, "store", unlike_then_store)
    compensate()
    assert_settled(liked, bob)


def test_rows_of_a_user_deleted_behind_the_orms_back_go(liked, alice, bob):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM users_user WHERE id = %s", [alice.pk])
    assert compensate().drifted == 1
    assert_settled(liked, bob)


@pytest.fixture
def many(alice, make_blog, settings):
    """Make some blogs, all of which alice likes."""
    settings.ADMINS = [("", "ops@example.com")]

    def make(size):
        blogs = [make_blog() for _ in range(size)]
        set_many([(str(alice.pk), "blog", blog.pk, True) for blog in blogs])
        sync()
        return blogs

    return make


def vanish(*objects):
    """Delete rows behind the ORM's back."""
    with connection.cursor() as cursor:
        table, keys = objects[0]._meta.db_table, [each.pk for each in objects]
        cursor.execute(f"DELETE FROM {table} WHERE id IN ({', '.join(map(str, keys))})")


@pytest.mark.parametrize(("size", "gone"), [(2, 1), (200, 2)])
def test_rows_of_a_few_items_deleted_behind_the_orms_back_go(many, size, gone):
    vanish(*many(size)[:gone])
    assert compensate().drifted == gone
    assert Thumb.objects.count() == ThumbCount.objects.count() == size - gone


@pytest.mark.parametrize(("size", "gone"), [(1, 1), (3, 2), (200, 3), (200, 200)])
def test_likes_outlast_a_table_that_is_being_reloaded(many, alice, mailoutbox, size, gone):
    blogs = many(size)
    vanish(*blogs[:gone])
    assert jobs.compensate().drifted == 0
    assert Thumb.objects.count() == size
    (mail,) = mailoutbox
    assert f"{gone} of {size}" in mail.body
    assert "compensate_thumbs --delete-gone blog" in mail.body
    Blog.objects.bulk_create(blogs[:gone])
    assert jobs.compensate().held == []
    assert_settled(blogs[0], alice)


def test_a_table_emptied_near_the_end_of_the_check_loses_nothing(many, monkeypatch):
    def empty_before_the_last(size):
        seen.append(size)
        if len(seen) == 4:
            vanish(*blogs)

    blogs, seen = many(5), []
    monkeypatch.setattr("thumbs.sync.compensate.STEP", 1)
    Compensator(repair=True, progress=empty_before_the_last).run()
    assert Thumb.objects.count() == 5


def test_an_item_that_is_back_by_the_end_of_the_check_loses_nothing(many):
    blogs = many(2)
    vanish(blogs[0])
    Compensator(
        repair=True, progress=lambda _: Blog.objects.bulk_create(blogs, ignore_conflicts=True)
    ).run()
    assert Thumb.objects.count() == 2


def test_an_operator_confirms_that_the_items_of_one_type_are_gone(many, alice, capsys):
    blogs = many(3)
    like(alice, "bookmark", blogs[0].pk)
    sync()
    vanish(*blogs)
    call_command("compensate_thumbs", "--delete-gone", "blog", "--dry-run")
    assert Thumb.objects.count() == 4
    call_command("compensate_thumbs", "--delete-gone", "blog")
    assert Thumb.objects.get().item_type == "bookmark"
    assert "--delete-gone bookmark" in capsys.readouterr().out
    with pytest.raises(CommandError, match="blgo"):
        call_command("compensate_thumbs", "--delete-gone", "blgo")


def test_likes_of_many_users_who_seem_gone_stay_until_confirmed(liked, alice, bob):
    vanish(alice, bob)
    report = compensate()
    assert Thumb.objects.count() == 2
    assert "--delete-gone-users" in report.held[0]
    call_command("compensate_thumbs", "--delete-gone-users")
    assert_settled(liked)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_days_are_recounted_after_a_change_of_time_zone(settings, make_user, blog, zone):
    nights = [datetime(2024, *day, tzinfo=UTC) for day in [(3, 10), (4, 6), (10, 5), (11, 3)]]
    times = [night + timedelta(minutes=n) for night in nights for n in range(0, 2880, 195)]
    item = Item.of("blog", blog.pk)
    runs.store(
        shard_of(item), [Record.imported(item, str(make_user().pk), to_ms(time)) for time in times]
    )
    settings.TIME_ZONE = zone
    assert compensate().drifted == 1
    days = Counter(time.astimezone(ZoneInfo(zone)).date() for time in times)
    assert dict(DailyCount.objects.values_list("day", "count")) == days
    assert compensate().drifted == 0
