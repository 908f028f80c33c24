"""Who counts as a view."""

from dataclasses import replace

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from rest_framework.permissions import IsAuthenticated, IsAuthenticatedOrReadOnly

from tests.downtime import mysql_down, redis_down
from tests.likes import sync
from thumbs import registry, selectors, services
from thumbs.api.base import ApiView
from thumbs.errors import ItemNotFound
from thumbs.models import ViewCount
from thumbs.redis.keys import shard_of
from users import service_keys
from users.models import User

BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0"}
CRAWLER = {"User-Agent": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"}


def view(client, blog, **options):
    answer = client.post(f"/views/blog/{blog.pk}", **options).json()
    return answer["views"], answer["counted"]


def stored():
    sync()
    return {f"{row.item_type}:{row.item_id}": row.count for row in ViewCount.objects.all()}


@pytest.fixture
def video():
    yield registry.register_external("video", views=True)
    registry.unregister("video")


@pytest.mark.on_both_servers
def test_a_viewer_counts_once_per_item(api, alice, blog, make_blog):
    visitor, other = api(**BROWSER), make_blog()
    assert [view(visitor, blog) for _ in range(3)] == [(1, True), (1, False), (1, False)]
    assert view(api(alice, **BROWSER), blog) == (2, True)
    assert view(api(alice), blog) == (2, False)
    assert not services.view(alice, blog).counted
    assert view(visitor, other) == (1, True)
    assert stored() == {f"blog:{blog.pk}": 2, f"blog:{other.pk}": 1}
    assert view(visitor, blog) == (2, False)


@pytest.mark.on_both_servers
def test_states_have_the_views_stored_or_not(api, redis, alice, bob, blog):
    def views_in(path):
        return api(alice).get(path).json().get("views")

    assert views_in(f"/thumbs/blog/{blog.pk}") == 0
    services.view(alice, blog)
    sync()
    redis.flushall()
    services.view(bob, blog)
    assert views_in(f"/thumbs/blog/{blog.pk}") == 2
    assert views_in(f"/thumbs/bookmark/{blog.pk}") is None
    assert {selectors.state(AnonymousUser(), blog).views for _ in range(15)} == {2}


@pytest.mark.with_redis
def test_states_outlast_either_store(redis, alice, blog):
    services.like(alice, blog)
    with mysql_down():
        assert selectors.state(alice, blog).views == 0
    redis.delete(shard_of(f"blog:{blog.pk}").views.stored)
    with mysql_down():
        assert (state := selectors.state(alice, blog)).liked
    assert "views" not in vars(state)
    services.view(alice, blog)
    sync()
    with redis_down():
        assert selectors.state(alice, blog).views == 1


def test_a_viewer_counts_again_later(alice, blog, monkeypatch):
    services.view(alice, blog)
    for module in ("redis", "db"):
        monkeypatch.setattr(f"thumbs.{module}.views.REMEMBERED_SECONDS", 0)
    assert services.view(alice, blog).views == 2


def test_crawlers_and_prefetches_do_not_count(api, alice, blog):
    for client in (api(**CRAWLER), api(alice, **CRAWLER), api(**{"User-Agent": "curl/8.5.0"})):
        assert view(client, blog) == (0, False)
    for header in ({"Sec-Purpose": "prefetch;prerender"}, {"Purpose": "prefetch"}):
        assert view(api(**BROWSER, **header), blog) == (0, False)
    assert view(api(**BROWSER), blog) == (1, True)


@pytest.mark.on_both_servers
def test_a_hosts_server_reports_for_users_and_visitors(api, video):
    host = api(Authorization=f"Bearer {service_keys.create('shop')[0]}")
    calls = [{"headers": {"Thumbs-User": name}} for name in ("u1", "u1", "u2")]
    calls += [{"json": {"visitor": name}} for name in ("u1", "u1")]
    answers = [host.post("/views/video/v1", **call).json()["counted"] for call in calls]
    assert answers == [True, False, True, True, False]
    for bad in ({}, {"json": {"visitor": 7}}, {"json": []}):
        assert host.post("/views/video/v1", **bad).status_code == 400
    assert api(**BROWSER).post("/views/video/v1", json={"visitor": "x"}).status_code == 403
    assert stored() == {"video:v1": 3}
    assert not User.objects.exists()


@pytest.mark.on_both_servers
def test_bad_input_stores_nothing(api, alice, blog):
    codes = {
        "blog/999999": "item_not_found",
        "blog/x": "invalid_id",
        "nothing/1": "unknown_type",
        f"bookmark/{blog.pk}": "views_not_counted",
    }
    assert {path: api(**BROWSER).post(f"/views/{path}").json()["code"] for path in codes} == codes
    forged = api(Authorization=api(alice).headers["Authorization"][:-4] + "AAAA")
    assert forged.post(f"/views/blog/{blog.pk}").status_code == 401
    assert api().get(f"/views/blog/{blog.pk}").status_code == 405
    with pytest.raises(TypeError):
        services.view(AnonymousUser(), blog)
    assert stored() == {}


def test_whoever_may_read_an_item_may_view_it(api, alice, blog, monkeypatch):
    monkeypatch.setattr(ApiView, "permission_classes", [IsAuthenticatedOrReadOnly])
    assert view(api(**BROWSER), blog) == (1, True)
    monkeypatch.setattr(ApiView, "permission_classes", [IsAuthenticated])
    assert api(**BROWSER).post(f"/views/blog/{blog.pk}").status_code == 401
    hidden = replace(registry.get_type("blog"), visible=lambda _user, rows: rows.none())
    monkeypatch.setitem(registry._types, "blog", hidden)
    assert api(alice).post(f"/views/blog/{blog.pk}").status_code == 404


def test_views_have_a_limit_apart_from_likes(api, alice, blog, settings):
    settings.THUMBS_IP_RATE = "2/hour"
    answers = [api(**BROWSER).post(f"/views/blog/{blog.pk}") for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 3600
    assert api(alice).put(f"/thumbs/blog/{blog.pk}").status_code == 200


def test_a_deleted_item_takes_its_views_along(alice, bob, blog, video):
    for item in (("blog", pk := blog.pk), ("video", "v1")):
        services.view(alice, *item)
        sync()
        services.view(bob, *item)
    blog.delete()
    services.delete_item("video", "v1")
    assert stored() == {}
    with pytest.raises(ItemNotFound):
        services.view(alice, "blog", pk)
    assert services.view(AnonymousUser(), "video", "v1", visitor="new").views == 1


@pytest.mark.one_node
def test_a_direct_view_goes_with_its_transaction(alice, blog, settings):
    settings.THUMBS_CACHE = None
    with transaction.atomic():
        services.view(alice, blog)
        transaction.set_rollback(True)
    with transaction.atomic():
        assert services.view(alice, blog).counted
    assert stored() == {f"blog:{blog.pk}": 1}
