"""The most liked items of a day, a week and all time."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from blogs.models import Blog, Comment
from tests.databases import rows_read
from tests.likes import sync
from tests.lists import external, own_blogs, redis_down, store
from thumbs import selectors
from thumbs.errors import RedisUnavailable
from thumbs.lists import rankings
from thumbs.models import ThumbCount
from thumbs.services import delete_item, like, unlike
from thumbs.sync import counts
from thumbs.values.items import Item
from thumbs.values.times import to_ms

DAY = date(2024, 3, 10)


@pytest.fixture(autouse=True)
def clips():
    with external("clip", public=True):
        yield


def ranking(item_type="clip", viewer=None, **options):
    found = selectors.ranking(viewer or AnonymousUser(), item_type, **options)
    return [(each.id, each.count) for each in found]


def test_a_like_counts_for_its_own_day_and_leaves_it_when_undone(settings, alice, bob):
    settings.TIME_ZONE = "Asia/Shanghai"
    midnight = to_ms(datetime(2024, 3, 11, tzinfo=ZoneInfo("Asia/Shanghai")))
    store([(alice, "a", midnight - 1000), (bob, "b", midnight)], "clip")
    assert ranking(day=DAY) == [("a", 1)]
    assert ranking(period="week", day=DAY + timedelta(6)) == [("a", 1), ("b", 1)]
    assert ranking(period="week", day=DAY + timedelta(7)) == [("b", 1)]
    unlike(alice, "clip", "a")
    sync()
    assert ranking(day=DAY) == ranking(period="week", day=DAY) == []
    assert ranking(period="all") == [("b", 1)]


@pytest.mark.with_redis
def test_the_read_after_a_sync_rebuilds_and_later_ones_need_no_sql(
    api, alice, blog, django_assert_num_queries
):
    url = "/rankings/blog?period=week"
    like(alice, "blog", blog.pk)
    for results in ([], [{"type": "blog", "id": str(blog.pk), "count": 1}]):
        assert api().get(url).json() == {"results": results}
        with django_assert_num_queries(0):
            assert api().get(url).json() == {"results": results}
        sync()


@pytest.mark.parametrize("period", ["day", "week", "all"])
def test_redis_and_mysql_give_the_same_bounded_order(alice, bob, period):
    ids = [*map(str, range(120)), "aB", "Ab"]
    noon = to_ms(datetime(2024, 3, 10, 12, tzinfo=ZoneInfo("UTC")))
    store([(alice, each, noon) for each in ids] + [(bob, each, noon) for each in ids[-2:]], "clip")
    expected = [("Ab", 2), ("aB", 2), *((each, 1) for each in sorted(ids[:-2])[:98])]
    with redis_down():
        assert ranking(period=period, day=DAY) == expected
    with patch("thumbs.redis.rankings.fill", side_effect=RedisUnavailable):
        assert ranking(period=period, day=DAY) == expected
    for _ in range(2):
        assert ranking(period=period, day=DAY) == expected
    assert ranking(period=period, day=DAY, limit=3) == expected[:3]


def test_a_deleted_item_leaves_at_once_and_the_next_takes_its_place(alice):
    ids = [f"{n:03}" for n in range(101)]
    store([(alice, each, 1000) for each in ids], "clip")
    assert ranking(period="all")[0] == ("000", 1)
    delete_item("clip", "000")
    assert ranking(period="all")[0] == ("001", 1)
    with redis_down():
        assert ranking(period="all") == [(each, 1) for each in ids[1:]]
    sync()
    assert ranking(period="all") == [(each, 1) for each in ids[1:]]


def test_each_viewer_sees_what_the_hook_allows(alice, bob, make_blog):
    hers, his = make_blog(author=alice), make_blog(author=bob)
    with own_blogs():
        store([(alice, hers.pk, 1000), (bob, his.pk, 1000)], "own")
        assert ranking("own", alice, period="all") == [(str(hers.pk), 1)]
        assert ranking("own", bob, period="all") == [(str(his.pk), 1)]
        assert ranking("own", period="all") == []


@pytest.mark.with_redis
def test_many_readers_cause_one_rebuild(alice):
    store([(alice, "a", 1000)], "clip")

    def read(_):
        try:
            return ranking(period="all")
        finally:
            connection.close()

    with patch.object(rankings, "of_all_time", wraps=rankings.of_all_time) as query:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(read, range(16))) == [[("a", 1)]] * 16
        assert query.call_count == 1


def test_no_week_is_scanned_however_flat_its_counts():
    ids = [str(n) for n in range(3000)]
    noons = [to_ms(datetime(2024, 3, day, 12, tzinfo=ZoneInfo("UTC"))) for day in range(4, 11)]
    counts.add((Item.of("clip", each), noon, 1) for each in ids for noon in noons)
    counts.add([(Item("clip:999"), noons[3], 1), (Item("clip:0"), noons[3], -1)])
    for day, days in [(DAY - timedelta(2), 5), (DAY, 7), (DAY + timedelta(3), 4)]:
        with rows_read() as read:
            found = ranking(period="week", day=day)
        assert found == [("999", days + 1), *((each, days) for each in sorted(ids)[1:100])]
        assert read.count < 1000


def test_many_deleted_items_cause_no_scan():
    items = [Item.of("blog", n) for n in range(20_000)]
    counts.add((item, 1000, 1) for item in items)
    with rows_read() as read:
        assert ranking("blog", period="all") == []
    assert read.count < 10_000


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("period=year", 400),
        ("day=2024-02-30", 400),
        ("day=today", 400),
        ("limit=101", 400),
        ("period=week&day=0001-01-01", 200),
        ("period=week&day=9999-12-31", 200),
    ],
)
def test_odd_parameters_are_refused_or_empty(api, query, status):
    response = api().get(f"/rankings/blog?{query}")
    assert response.status_code == status
    assert not response.json().get("results")


def test_a_queryset_can_be_ordered_by_stored_likes(alice, bob, make_blog):
    none, two, one = make_blog(), make_blog(), make_blog()
    store([(alice, two.pk, 1000), (bob, two.pk, 1000), (alice, one.pk, 1000)])
    store([(alice, none.pk, 1000)], "bookmark")
    ThumbCount.objects.bulk_create(
        ThumbCount(item_type="blog", item_id=f"x{n}", count=1) for n in range(500)
    )
    with rows_read() as read:
        blogs = list(selectors.with_thumb_count(Blog.objects.all()).order_by("-like_count"))
    assert [(each, each.like_count) for each in blogs] == [(two, 2), (one, 1), (none, 0)]
    assert read.count < 50
    saved = selectors.with_thumb_count(Blog.objects.all(), "bookmark", name="saves")
    assert list(saved.filter(saves__gt=0)) == [none]
    with pytest.raises(ImproperlyConfigured):
        selectors.with_thumb_count(Comment.objects.all(), "blog")
