"""Views through kills, rollbacks, floods and moves."""

from contextlib import suppress
from itertools import count

import pytest
from django.contrib.auth.models import AnonymousUser
from django.test import override_settings

from tests.faults.interrupts import Killed, backup, before, die, elsewhere, snapshot
from tests.likes import sync
from tests.transfer import run
from thumbs import registry, selectors, services
from thumbs.errors import BacklogFull, ItemNotFound
from thumbs.models import ViewCount
from thumbs.redis import views
from thumbs.redis.keys import shards
from thumbs.sync.views import store

pytestmark = [pytest.mark.with_redis, pytest.mark.one_node]

_visitors = count()


def view(*item, times=1):
    for _ in range(times):
        viewed = services.view(AnonymousUser(), *item, visitor=f"v{next(_visitors)}")
    return viewed.views


def assert_settled(blog, number):
    sync()
    assert ViewCount.objects.get(item_id=blog.pk).count == number
    assert view(blog) == number + 1


def go_cold(redis):
    redis.delete(shards()[0].views.stored)


@pytest.mark.parametrize("cold", [False, True])
def test_a_sync_may_die_at_any_step(redis, make_blog, cold):
    for step in count():
        view(blog := make_blog(), times=2)
        with suppress(Killed), before(None, die, skip=step) as fired:
            store(shards()[0])
        if cold:
            go_cold(redis)
        assert view(blog) == 3
        assert_settled(blog, 3)
        if not fired:
            break


def test_a_load_that_a_sync_overtakes_is_not_cached(redis, blog):
    view(blog, times=2)
    go_cold(redis)
    with before("fill_views", lambda: elsewhere(sync)):
        assert view(blog) == 3


def test_a_redis_that_goes_back_to_any_step_counts_nothing_twice(redis, make_blog):
    copies = []
    for step in count():
        view(blog := make_blog(), times=2)
        with before(None, lambda: copies.append(snapshot(redis)), skip=step) as fired:
            store(shards()[0])
        if not fired:
            break
        view(blog, times=3)
        sync()
        copies.pop()()
        assert_settled(blog, 5)


def test_a_wiped_redis_loses_only_what_waited(redis, blog):
    view(blog, times=2)
    sync()
    view(blog)
    redis.flushall()
    assert view(blog) == 3
    assert_settled(blog, 3)


def test_a_restored_database_gets_what_waits(blog):
    view(blog)
    sync()
    restore = backup()
    view(blog, times=5)
    sync()
    view(blog)
    restore()
    run("rebuild_thumbs")
    assert_settled(blog, 2)


def test_views_survive_a_reshard_and_both_switches(blog, settings):
    view(blog, times=2)
    settings.THUMBS_SHARDS = 3
    run("reshard_thumbs")
    assert view(blog) == 3
    run("switch_thumbs_to_direct")
    with override_settings(THUMBS_CACHE=None):
        assert view(blog) == 4
    assert_settled(blog, 4)


def test_a_flood_fills_no_more_than_its_room(redis, blog, monkeypatch):
    monkeypatch.setattr(views, "size", lambda _shard: 2)
    monkeypatch.setitem(registry._types, "video", registry.ItemType("video", views=True))
    view(blog, times=100)
    keys, held = shards()[0].views, redis.dbsize()
    assert sum(map(len, redis.hvals(keys.viewers))) <= 2 * 32 * 10
    view("video", "a")
    for made_up in range(900_000, 900_010):
        with pytest.raises(ItemNotFound):
            view("blog", made_up)
        with pytest.raises(BacklogFull):
            view("video", made_up)
    assert (redis.dbsize(), redis.hlen(keys.open)) == (held, 2)
    assert redis.hlen(keys.stored) <= 2
    assert_settled(blog, 100)


def test_redis_holds_no_address(api, redis, blog, settings):
    settings.THUMBS_IP_RATE = "10/min"
    assert api(**{"User-Agent": "Mozilla/5.0"}).post(f"/views/blog/{blog.pk}").json()["counted"]
    assert not [key for key in redis.scan_iter() if b"127.0.0.1" in key + redis.dump(key)]


def test_states_stay_live_though_redis_takes_no_views(alice, blog, monkeypatch):
    monkeypatch.setattr(views, "fill", lambda *_: ("PING",))
    services.like(alice, blog)
    state = selectors.state(alice, blog)
    assert (state.liked, state.live, state.views) == (True, True, None)
