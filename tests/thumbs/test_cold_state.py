"""A missing key means unknown: it loads from MySQL, once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from blogs.models import Blog
from tests.faults.interrupts import before, elsewhere
from tests.likes import assert_settled, live_count, sync
from tests.lists import external
from thumbs import selectors
from thumbs.db import stored
from thumbs.errors import ItemNotFound
from thumbs.redis.keys import shard_of, shards
from thumbs.services import like, set_many, unlike
from users.models import User

pytestmark = pytest.mark.with_redis


def test_a_stored_like_outlives_a_wipe(redis, alice, blog):
    like(alice, "blog", blog.pk)
    sync()
    redis.flushall()
    again = like(alice, "blog", blog.pk)
    assert (again.count, again.changed) == (1, False)
    assert unlike(alice, "blog", blog.pk).count == 0
    sync()
    assert_settled(blog)


def test_an_expired_count_goes_on_from_the_stored_one(redis, blog):
    User.objects.bulk_create(User(username=f"fan{n}") for n in range(500))
    fans = list(User.objects.filter(username__startswith="fan"))
    set_many([(str(fan.pk), "blog", blog.pk, True) for fan in fans])
    sync()
    item = f"blog:{blog.pk}"
    assert redis.delete(shard_of(item).count + item) == 1
    assert unlike(fans[0], "blog", blog.pk).count == 499


def test_a_warm_like_runs_no_sql(alice, make_blog, django_assert_num_queries):
    blogs = [make_blog(), make_blog()]
    selectors.states(alice, "blog", [blog.pk for blog in blogs])
    with django_assert_num_queries(0):
        assert [like(alice, "blog", blog.pk).changed for blog in blogs] == [True, True]


def test_scripts_are_loaded_again_when_redis_forgets_them(redis, alice, blog):
    like(alice, "blog", blog.pk)
    redis.script_flush()
    assert unlike(alice, "blog", blog.pk).changed


def test_a_heavy_user_is_cached_pair_by_pair(
    redis, alice, make_blog, monkeypatch, django_assert_num_queries
):
    monkeypatch.setattr(stored, "HEAVY", 3)
    *liked, other = [make_blog() for _ in range(6)]
    for blog in liked:
        like(alice, "blog", blog.pk)
    sync()
    redis.flushall()
    selectors.states(alice, "blog", [liked[0].pk])
    assert sum(redis.zcard(f"{shard.likes}{alice.pk}") for shard in shards()) == 3

    states = selectors.states(alice, "blog", [liked[1].pk, other.pk])
    assert [state.liked for state in states] == [True, False]
    assert not like(alice, "blog", liked[2].pk).changed
    assert unlike(alice, "blog", liked[3].pk).changed
    with django_assert_num_queries(0):
        assert like(alice, "blog", other.pk).changed
        assert not unlike(alice, "blog", liked[3].pk).changed
    sync()
    assert_settled(liked[3])
    assert_settled(other, alice)


def test_a_heavy_users_set_sheds_made_up_ids_and_no_unlike(redis, alice, monkeypatch, settings):
    settings.THUMBS_SHARDS = 1
    monkeypatch.setattr(stored, "HEAVY", 1)
    with external("clip"):
        for name in "abc":
            like(alice, "clip", name)
        sync()
        redis.flushall()
        for page in range(7):
            if page == 4:
                assert redis.ttl(f"{shards()[0].likes}{alice.pk}") > 0
                unlike(alice, "clip", "a")
            selectors.states(alice, "clip", [f"{page}-{n}" for n in range(1000)])
            assert redis.zcard(f"{shards()[0].likes}{alice.pk}") < 3010
        assert [each.liked for each in selectors.states(alice, "clip", "ab")] == [False, True]
        assert like(alice, "clip", "a").changed


def test_a_late_load_brings_no_old_reaction_back(
    redis, alice, make_blog, monkeypatch, change_blog_type
):
    change_blog_type(reactions={"like": 1, "love": 1})
    monkeypatch.setattr(stored, "HEAVY", 1)
    blog, other = make_blog(), make_blog()
    for each in (blog, other):
        like(alice, each, reaction="love")
    sync()
    redis.flushall()
    selectors.state(alice, other)

    with before("fill_user", lambda: elsewhere(lambda: like(alice, blog, reaction="like"))):
        assert selectors.state(alice, blog).reaction == "like"
    assert like(alice, blog, reaction="love").changed


def test_a_set_that_grew_too_large_is_dropped_once_it_is_clean(redis, alice, make_blog, settings):
    settings.THUMBS_SHARDS = 1
    author = make_blog().author
    Blog.objects.bulk_create(Blog(author=author) for _ in range(stored.HEAVY))
    ids = list(Blog.objects.values_list("pk", flat=True))
    set_many([(str(alice.pk), "blog", each, True) for each in ids])
    key = f"{shards()[0].likes}{alice.pk}"
    assert redis.zcard(key) == len(ids) + 2  # With its marker and fingerprint.
    sync()
    assert not redis.exists(key)
    assert all(state.liked for state in selectors.states(alice, "blog", ids))


def test_many_requests_for_one_cold_item_ask_mysql_once(redis, blog, monkeypatch):
    sync()
    asked, start, counts = [], Barrier(16), stored.tallies
    monkeypatch.setattr(stored, "tallies", lambda items: asked.extend(items) or counts(items))

    def read(_):
        start.wait()
        try:
            return live_count(blog.pk)
        finally:
            connection.close()

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(read, range(16))) == [0] * 16
    assert asked == [f"blog:{blog.pk}"]


def test_an_absent_id_is_remembered_until_the_item_is_created(
    alice, make_blog, django_assert_num_queries
):
    with pytest.raises(ItemNotFound):
        like(alice, "blog", 987654)
    with django_assert_num_queries(0), pytest.raises(ItemNotFound):
        like(alice, "blog", 987654)
    make_blog(pk=987654)
    assert like(alice, "blog", 987654).count == 1


def test_an_absence_read_just_before_the_creation_is_not_cached(alice, make_blog, monkeypatch):
    def read_then_create(items):
        monkeypatch.undo()
        found = stored.tallies(items)
        make_blog(pk=987654)
        return found

    monkeypatch.setattr(stored, "tallies", read_then_create)
    assert like(alice, "blog", 987654).count == 1


def test_an_item_created_and_removed_behind_the_orms_back_is_absent(alice, blog):
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM blogs_blog")
    with pytest.raises(ItemNotFound):
        like(alice, "blog", blog.pk)


@pytest.mark.parametrize("item_type", ["blog", "clip"])
def test_made_up_ids_take_little_memory_and_not_for_long(redis, api, monkeypatch, item_type):
    monkeypatch.setattr("thumbs.redis.entries.UNKNOWN_IDS", 20, raising=False)
    with external("clip"):
        for start in range(0, 1000, 100):
            ids = ",".join(map(str, range(start, start + 100)))
            states = api().get(f"/thumbs/{item_type}?ids={ids}").json()["results"]
            assert [each["live"] for each in states] == [True] * 100 * (item_type == "clip")
    keys = redis.keys("thumb:*:item:*")
    assert 0 < len(keys) <= 20 * len(shards())
    assert all(0 < redis.ttl(key) <= 30 for key in keys)
