"""Anonymous reads of hot items come from the process's memory, and hot items are reported."""

from collections import Counter
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.contrib.auth.models import AnonymousUser
from prometheus_client import REGISTRY

from tests.likes import sync
from tests.lists import redis_down
from thumbs import selectors
from thumbs.cache import local, reading
from thumbs.cache.local import HOT, local_counts
from thumbs.errors import ItemNotFound
from thumbs.ops import jobs
from thumbs.redis import hot
from thumbs.services import like
from thumbs.values.states import HotItem
from thumbsite.dev.waiting import wait_for
from users import service_keys

pytestmark = pytest.mark.with_redis

ANYONE = AnonymousUser()


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(local, "monotonic", lambda: clock.now)
    monkeypatch.setattr(local, "REPORT_EVERY", 600)
    local_counts.clear()
    yield clock
    local_counts.clear()


def count(blog, user=ANYONE):
    return selectors.state(user, "blog", blog.pk).count


def heat(blog):
    for _ in range(HOT):
        count(blog)


def round_trips():
    return patch.object(reading, "attempt", wraps=reading.attempt)


def test_a_hot_count_is_at_most_a_second_old_and_a_user_sees_their_write(blog, alice, clock):
    heat(blog)
    like(alice, "blog", blog.pk)
    hits = REGISTRY.get_sample_value("thumbs_local_cache_hits_total")
    clock.now += 0.99
    assert (count(blog), count(blog, alice)) == (0, 1)
    clock.now += 0.02
    assert count(blog) == 1
    assert REGISTRY.get_sample_value("thumbs_local_cache_hits_total") == hits + 1


def test_the_age_counts_from_before_the_read(blog, alice, clock):
    def slow_read(*args, attempt=reading.attempt):
        attempt(*args)
        clock.now += 1

    for _ in range(HOT - 1):
        count(blog)
    with patch.object(reading, "attempt", slow_read):
        count(blog)
    like(alice, "blog", blog.pk)
    assert count(blog) == 1


def test_an_item_that_is_not_hot_is_always_fresh(blog, make_user, clock):
    for n in range(1, 3 * HOT):
        like(make_user(), "blog", blog.pk)
        assert count(blog) == n
        clock.now += 0.2


def test_steady_reads_save_nearly_all_round_trips(blog, clock):
    count(blog)
    with round_trips() as sent:
        for _ in range(2000):
            count(blog)
            clock.now += 0.005
    assert 10 <= sent.call_count <= 40


def test_a_mixed_page_is_one_round_trip(make_blog, alice):
    popular, quiet = make_blog(), make_blog()
    heat(popular)
    like(alice, "blog", quiet.pk)
    with round_trips() as sent:
        states = selectors.states(ANYONE, "blog", [quiet.pk, popular.pk])
    assert ([each.count for each in states], sent.call_count) == ([1, 0], 1)


def test_a_cached_answer_still_checks_the_credential(api, blog):
    secret, key = service_keys.create("shop")
    client, url = api(Authorization=f"Bearer {secret}"), f"/thumbs/blog/{blog.pk}"
    heat(blog)
    assert client.get(url).status_code == 200
    service_keys.revoke(key)
    assert client.get(url).status_code == 401


def test_neither_absence_nor_an_outage_is_cached(make_blog, alice):
    for _ in range(2 * HOT):
        with pytest.raises(ItemNotFound):
            selectors.state(ANYONE, "blog", 7)
    blog = make_blog(pk=7)
    like(alice, "blog", 7)
    with redis_down():
        assert not any(selectors.state(ANYONE, "blog", 7).live for _ in range(2 * HOT))
    assert count(blog) == 1


def test_hot_items_join_reads_and_writes(make_blog, alice, bob):
    read, written, quiet = make_blog(), make_blog(), make_blog()
    for _ in range(HOT + 4):
        count(read)
    count(quiet)
    for user in (alice, bob):
        like(user, "blog", written.pk)
    sync()
    expected = [HotItem("blog", str(read.pk), 5, 0), HotItem("blog", str(written.pk), 0, 2)]
    assert selectors.hot_items() == expected
    local_counts.report()
    assert selectors.hot_items() == expected
    with redis_down():
        assert selectors.hot_items() == expected[1:]


def test_a_process_reports_by_itself_to_a_bounded_tally(blog, monkeypatch, redis):
    monkeypatch.setattr(local, "REPORT_EVERY", 0.01)
    heat(blog)
    wait_for(lambda: hot.reads() == {f"blog:{blog.pk}": 1})
    for batch in "ab":
        hot.report(Counter({f"clip:{batch}{n}": n for n in range(1, 200)}))
    for key in redis.scan_iter("thumb:hot:*"):
        assert redis.zcard(key) <= hot.SIZE
        assert redis.ttl(key) > 0


def test_a_rebuild_makes_no_item_hot():
    jobs.rebuild()
    assert selectors.hot_items() == []
