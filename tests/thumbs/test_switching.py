"""Moving a database between Redis and direct mode."""

from functools import partial

import pytest
from django.conf import settings
from django.test import override_settings

from blogs.models import Blog
from tests.likes import assert_settled, live_count, stored_likers, sync
from tests.transfer import TIME, csv_of, run, run_import
from thumbs import selectors, services
from thumbs.errors import RedisInUse
from thumbs.models import Latch, Rebuild, Thumb

pytestmark = pytest.mark.with_redis

direct = partial(override_settings, THUMBS_CACHE=None)


def switch(*options):
    return run("switch_thumbs_to_direct", *options).failed


@pytest.mark.parametrize("shards", [1, 3])
def test_adding_redis_keeps_every_like_and_ends_direct_writes(alice, bob, blog, shards):
    with direct():
        services.like(alice, blog)
    with override_settings(THUMBS_SHARDS=shards):
        assert services.like(bob, blog).count == 2
        with direct(), pytest.raises(RedisInUse):
            services.unlike(alice, blog)
        sync()
        assert_settled(blog, alice, bob)
    assert not Rebuild.objects.exists()


@pytest.mark.parametrize("before_latches", [False, True])
def test_a_missing_setting_changes_nothing(api, alice, bob, blog, tmp_path, before_latches):
    services.like(alice, blog)
    services.like(bob, blog)
    sync()
    if before_latches:
        Latch.objects.all().delete()
    with direct():
        refusal = api(alice).delete(f"/thumbs/blog/{blog.pk}")
        assert (refusal.status_code, refusal.json()["code"]) == (503, "redis_in_use")
        assert not selectors.state(alice, blog).live
        assert "switch_thumbs_to_direct" in run("thumb_status").failed
        assert "in use" in run_import(tmp_path, csv_of((alice.pk, "blog", blog.pk, TIME))).failed
        assert "--from-url" in switch()
        bob.delete()
    sync()
    assert_settled(blog, alice)


def test_a_process_without_the_setting_deletes_in_every_shard(settings, alice, bob, make_blog):
    settings.THUMBS_SHARDS = 3
    blogs = [make_blog() for _ in range(24)]
    services.set_many([(str(u.pk), "blog", each.pk, True) for u in (alice, bob) for each in blogs])
    sync()
    with direct():
        bob.delete()
        Blog.objects.filter(pk__in=[each.pk for each in blogs[12:]]).delete()
    sync()
    assert Thumb.objects.count() == 12
    for each in blogs[:12]:
        assert_settled(each, alice)


@pytest.mark.parametrize("by_url", [False, True])
def test_a_round_trip_loses_and_hides_nothing(alice, bob, make_user, blog, by_url):
    carol = make_user()
    services.like(alice, blog)
    services.like(carol, blog)
    sync()
    services.like(bob, blog)
    carol.delete()
    if by_url:
        with direct():
            assert not switch("--from-url", settings.REDIS_URL)
    else:
        assert not switch()
    with direct():
        assert not switch()
        assert_settled(blog, alice, bob)
        services.unlike(alice, blog)
    assert (selectors.state(alice, blog).liked, live_count(blog.pk)) == (False, 1)
    assert services.like(alice, blog).changed
    sync()
    assert_settled(blog, alice, bob)


def test_a_redis_that_was_given_up_neither_hides_nor_undoes_later_writes(alice, bob, blog):
    services.like(alice, blog)
    sync()
    services.like(bob, blog)  # It waits in the Redis that goes away.
    with direct():
        assert not switch("--redis-is-lost")
        services.like(bob, blog)
        for user in (alice, bob):
            services.unlike(user, blog)
    assert selectors.likers(alice, blog).results == []
    assert (selectors.state(alice, blog).liked, live_count(blog.pk)) == (False, 0)
    sync()
    assert stored_likers(blog.pk) == []
