"""Rate limits are exact, and one caller's do not touch another's."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.likes import live_count
from thumbs.access import limits
from thumbs.access.admission import admit
from thumbs.errors import RateLimited

pytestmark = pytest.mark.on_both_servers


@pytest.mark.with_redis
def test_one_user_runs_out_and_others_go_on(api, alice, bob, blog, settings):
    settings.THUMBS_USER_RATE, settings.THUMBS_IP_RATE = "3/hour", "4/hour"
    url, client = f"/thumbs/blog/{blog.pk}", api(alice)
    assert [client.put(url).status_code for _ in range(3)] == [200] * 3  # Repeats count too.
    refusals = [client.delete(url) for _ in range(5)]
    assert {(each.status_code, each.json()["code"]) for each in refusals} == {(429, "rate_limited")}
    assert 3500 < int(refusals[0].headers["Retry-After"]) <= 3600
    assert client.get(url).json()["liked"]
    assert api(bob).put(url).json()["count"] == 2
    assert limits.most_limited(10) == [(str(alice.pk), 5)]


def test_the_limit_is_exact_under_concurrency(api, alice, blog, settings):
    settings.THUMBS_USER_RATE = "10/hour"
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    client.get(url)
    with ThreadPoolExecutor(16) as pool:
        statuses = Counter(pool.map(lambda _: client.put(url).status_code, range(64)))
    assert statuses == {200: 10, 429: 54}


def test_an_address_is_limited_across_users(api, make_user, blog, settings):
    settings.THUMBS_IP_RATE = "2/hour"
    clients = [api(make_user(), **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(3)]
    assert [each.put(f"/thumbs/blog/{blog.pk}").status_code for each in clients] == [200, 200, 429]
    assert live_count(blog.pk) == 2


def test_a_forged_token_uses_up_nothing_of_its_victim(api, alice, blog, settings):
    settings.THUMBS_USER_RATE = "1/hour"
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    forged = api(Authorization=client.headers["Authorization"][:-4] + "AAAA")
    assert [forged.put(url).status_code, client.put(url).status_code] == [401, 200]


@pytest.mark.with_redis
def test_the_window_slides_and_its_log_stays_short(redis):
    (limit,) = limits.limit("test", "x", "2/hour")
    now = redis.time()[0] * 1000
    redis.rpush(limit.key, *[now - 3_700_000] * 30, now - 3_000_000)
    admit([limit])
    with pytest.raises(RateLimited) as refusal:
        admit([limit])
    assert 500 < refusal.value.retry_after <= 600
    assert redis.llen(limit.key) == 16


@pytest.mark.parametrize(
    ("proxies", "remote", "forwarded", "address"),
    [
        (0, "192.0.2.1", "203.0.113.9", "192.0.2.1"),
        (1, "192.0.2.1", "198.51.100.7, 203.0.113.9", "203.0.113.9"),
        (2, "192.0.2.1", "192.0.2.5, 198.51.100.7, 203.0.113.9", "198.51.100.7"),
        (2, "192.0.2.1", "203.0.113.9:4711", "203.0.113.9"),
        (1, "192.0.2.1", "[2001:db8:0:1::9]:443", "2001:db8:0:1::/64"),
        (0, "2001:db8:0:1:a:b:c:d", "", "2001:db8:0:1::/64"),
        (0, "::ffff:192.0.2.1", "", "192.0.2.1"),
        (1, "192.0.2.1", "nonsense", "unknown"),
    ],
)
def test_the_clients_address(settings, proxies, remote, forwarded, address):
    settings.THUMBS_NUM_PROXIES = proxies
    meta = {"REMOTE_ADDR": remote, "HTTP_X_FORWARDED_FOR": forwarded}
    assert limits.client_address(meta) == address


def test_an_unconfigured_proxy_is_logged_once(caplog):
    limits._warn_of_proxy.cache_clear()
    for _ in range(2):
        limits.client_address({"REMOTE_ADDR": "192.0.2.1", "HTTP_X_FORWARDED_FOR": "203.0.113.9"})
    assert caplog.text.count("THUMBS_NUM_PROXIES") == 1


@pytest.mark.parametrize("rate", ["", "0/min", "10", "10/week", "-1/s", "1.5/s"])
def test_a_malformed_rate_is_refused(rate):
    with pytest.raises(ImproperlyConfigured, match="120/min"):
        limits.parse_rate(rate)
