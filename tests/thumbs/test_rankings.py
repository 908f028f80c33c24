"""The most liked items of each period and group."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from itertools import product
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.utils import timezone

from blogs.models import Blog, Comment
from tests.databases import rows_read
from tests.likes import sync
from tests.lists import external, own_blogs, redis_down, registered, store
from thumbs import registry, selectors
from thumbs.db.locks import writing
from thumbs.errors import RedisUnavailable
from thumbs.items import listing
from thumbs.models import ItemDetail, ThumbCount
from thumbs.ops import jobs
from thumbs.services import delete_item, like, unlike
from thumbs.sync import counts, tops
from thumbs.values.items import Item
from thumbs.values.rankings import PERIODS
from thumbs.values.times import from_ms, to_ms

DAY = date(2024, 3, 10)


@pytest.fixture(autouse=True)
def clips():
    with external("clip", public=True):
        yield


def ranking(item_type="clip", viewer=None, **options):
    found = selectors.ranking(viewer or AnonymousUser(), item_type, **options)
    return [(each.id, each.count) for each in found]


def noon(age=0):
    return to_ms(datetime(2024, 3, 10, 12, tzinfo=ZoneInfo("UTC")) - timedelta(age))


def add(deltas):
    with writing():
        counts.add(deltas)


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


@pytest.mark.parametrize("period", PERIODS)
def test_redis_and_mysql_give_the_same_bounded_order(alice, bob, period):
    ids = [*map(str, range(120)), "aB", "Ab"]
    store(
        [(alice, each, noon()) for each in ids] + [(bob, each, noon()) for each in ids[-2:]], "clip"
    )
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

    with patch.object(tops, "first", wraps=tops.first) as query:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(read, range(16))) == [[("a", 1)]] * 16
        assert query.call_count == 1


def test_a_month_is_30_days_and_trending_halves_with_each(alice, bob, make_user):
    users = [alice, bob, make_user()]
    ages = {
        "new": [0],
        "tie": [1, 1],
        "up": [1, 1, 6],
        "old": [6, 6, 6],
        "m": [7, 29],
        "x": [30, -1],
    }
    store(
        [(u, each, noon(age)) for each in ages for u, age in zip(users, ages[each], strict=False)],
        "clip",
    )
    month = [("old", 3), ("up", 3), ("m", 2), ("tie", 2), ("new", 1)]
    for _ in range(2):
        assert ranking(period="month", day=DAY) == month
        assert ranking(period="trending", day=DAY) == [
            ("up", 3),
            ("new", 1),
            ("tie", 2),
            ("old", 3),
        ]


@pytest.mark.parametrize("period", PERIODS)
def test_a_type_with_reactions_ranks_by_score(api, period):
    votes = {"a": {"": 5, "down": 4}, "b": {"": 2}, "even": {"": 1, "down": 1}, "low": {"down": 1}}
    with external("poll", public=True, reactions={"up": 1, "down": -1}):
        add((Item.of("poll", i), noon(), *vote) for i in votes for vote in votes[i].items())
        for _ in range(2):
            assert api().get(f"/rankings/poll?period={period}&day={DAY}").json()["results"] == [
                {"type": "poll", "id": "b", "count": 2, "score": 2},
                {"type": "poll", "id": "a", "count": 9, "score": 1},
            ]


def test_a_bad_day_lowers_the_sum():
    days = {"a": [(0, "", 5), (1, "down", 4)], "b": [(1, "", 2)], "c": [(0, "", 1), (5, "down", 2)]}
    with external("poll", reactions={"up": 1, "down": -1}):
        add((Item.of("poll", i), noon(age), *vote) for i in days for age, *vote in days[i])
        assert ranking("poll", period="week", day=DAY) == [("b", 2), ("a", 9)]
        assert ranking("poll", period="trending", day=DAY) == [("a", 9), ("b", 2)]


@pytest.mark.parametrize("small", [0, tops.SMALL])
def test_a_group_ranks_the_items_that_are_in_it_now(api, alice, bob, monkeypatch, small):
    def of_group(group):
        asked = ({"period": each, "day": DAY, "group": group} for each in PERIODS)
        answers = [api().get("/rankings/clip", params=each).json()["results"] for each in asked]
        assert all(each == answers[0] for each in answers)
        return [each["id"] for each in answers[0]]

    monkeypatch.setattr(tops, "SMALL", small)
    store([(alice, each, noon()) for each in "abcd"] + [(bob, "b", noon())], "clip")
    for each, group in {"a": "音乐/x", "b": "音乐/x", "c": "音乐/X", "unliked": "音乐/x"}.items():
        listing.put(Item.of("clip", each), group=group)
    assert (of_group("音乐/x"), of_group("音乐/X"), of_group("none")) == (["b", "a"], ["c"], [])
    assert of_group("") == ["b", "a", "c", "d"]
    listing.put(Item("clip:a"), group="音乐/X")
    delete_item("clip", "c")
    jobs.sync_all()
    assert (of_group("音乐/x"), of_group("音乐/X")) == (["b"], ["a"])


@pytest.mark.parametrize("small", [0, tops.SMALL])
def test_a_models_field_is_its_group(alice, bob, make_blog, monkeypatch, small):
    def of_group(group):
        return [int(each) for each, _ in ranking("essay", period="all", group=group)]

    monkeypatch.setattr(tops, "SMALL", small)
    hers, his = make_blog(author=alice), make_blog(author=bob)
    with registered(registry.register(Blog, "essay", group="author")):
        store([(alice, hers.pk, 1000), (bob, hers.pk, 1000), (bob, his.pk, 1000)], "essay")
        assert of_group(alice) == of_group(alice.pk) == of_group(str(alice.pk)) == [hers.pk]
        assert of_group(bob) == [his.pk]
        for odd in ("alice", f"0{alice.pk}", "9" * 30, "\0", "\ud800", "x" * 999):
            assert of_group(odd) == []
        his.author = alice
        his.save()
        jobs.sync_all()
        assert (of_group(alice), of_group(bob)) == ([hers.pk, his.pk], [])
        Blog.objects.filter(pk=hers.pk).update(author=bob)
        assert of_group(alice) == [his.pk]
        jobs.compensate()
        assert of_group(bob) == [hers.pk]


def test_no_period_is_scanned_however_flat_its_counts(monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: from_ms(noon()))
    ids = [str(n) for n in range(1500)]
    add((Item.of("clip", each), noon(age), "", 1) for each in ids for age in range(4))
    ItemDetail.objects.bulk_create(ItemDetail(item_type="clip", item_id=n, group="g") for n in ids)
    tops._largest_groups.cache_clear()
    jobs.sync_all()
    tops._largest_groups.cache_clear()
    add([(Item("clip:999"), noon(), "", 1), (Item("clip:0"), noon(), "", -1)])
    for period, group in product(PERIODS, ["", "g"]):
        with rows_read() as read:
            found = ranking(period=period, group=group)
        days = 1 if period == "day" else 4
        assert found == [("999", days + 1), *((each, days) for each in sorted(ids)[1:100])]
        assert read.count < 1000


def test_many_deleted_items_cause_no_scan():
    items = [Item.of("blog", n) for n in range(20_000)]
    add((item, 1000, "", 1) for item in items)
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
        ("group=blogs-have-none", 400),
        ("group=%00", 400),
        ("period=month&day=0001-01-01", 200),
        ("period=trending&day=9999-12-31", 200),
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
