"""Visitors with no account."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.checks import run_checks
from django.utils import timezone
from rest_framework.authentication import BasicAuthentication
from rest_framework.permissions import BasePermission, IsAuthenticated

from tests.likes import live_count, stored_count, sync
from tests.transfer import run, run_import
from thumbs import selectors, services
from thumbs.api.base import ApiView
from thumbs.events import delivery
from thumbs.models import Guest, SyncCursor, Thumb, ThumbCount
from thumbs.ops import jobs
from thumbs.signals import thumb_changed

LIKE = "/thumbs/page/home"


def idle_for(days):
    Guest.objects.update(used_at=timezone.now() - timedelta(days=days))


@pytest.mark.on_both_servers
def test_a_guest_likes_once_and_sees_it_before_and_after_a_sync(api, guest):
    one, other = guest(), guest()
    assert [one.put(LIKE).json()["changed"] for _ in range(2)] == [True, False]
    assert other.put("/thumbs/page", json={"id": "home", "liked": True}).json()["count"] == 2
    assert other.delete(LIKE).json()["count"] == 1
    for _ in range(2):
        assert [each.get(LIKE).json()["liked"] for each in (one, other, api())] == [1, 0, 0]
        sync()
    assert stored_count("home", "page") == 1
    assert jobs.compensate().drifted == 0


@pytest.mark.with_redis
def test_a_guests_likes_load_again_and_a_warm_one_runs_no_sql(
    guest, redis, django_assert_num_queries
):
    visitor = guest()
    visitor.put(LIKE)
    sync()
    redis.flushall()
    assert visitor.put(LIKE).json()["changed"] is False
    with django_assert_num_queries(0):
        assert visitor.delete(LIKE).json()["changed"] is True


def test_without_a_guest_type_there_are_no_tokens(api):
    answer = api().post("/guests")
    assert (answer.status_code, answer.json()["code"]) == (404, "guests_not_allowed")


@pytest.mark.on_both_servers
def test_a_dead_token_is_401_but_gets_a_new_one(api, page, blog):
    dead = api(Authorization="Bearer tsg_" + "x" * 43)
    for answer in dead.put(LIKE), dead.get(LIKE), dead.put(f"/thumbs/blog/{blog.pk}"):
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert dead.post("/guests").status_code == 201


@pytest.mark.on_both_servers
def test_a_guest_can_do_nothing_else(api, guest, blog, video):
    visitor = guest()
    for answer in (
        visitor.put(f"/thumbs/blog/{blog.pk}"),
        visitor.put("/thumbs/video", json={"id": "1", "liked": True}),
        visitor.put(LIKE, headers={"Thumbs-User": "u1"}),
        visitor.post("/blogs", json={"title": "A", "content": "B"}),
        visitor.post(f"/blogs/{blog.pk}/comments", json={"content": "B"}),
        visitor.get("/users/me"),
        visitor.get("/users/me/thumbs"),
        visitor.post("/thumbs", json={"operations": []}),
        visitor.delete("/items/page/home"),
    ):
        assert (answer.status_code, answer.json()["code"]) == (403, "guests_not_allowed")
    assert visitor.get(f"/thumbs/blog/{blog.pk}").json()["count"] == 0
    assert api().put(LIKE).status_code == 401


def test_a_projects_sign_in_is_waived_for_likes_and_states_of_guest_types_alone(
    api, guest, blog, monkeypatch
):
    monkeypatch.setattr(ApiView, "authentication_classes", [BasicAuthentication])
    monkeypatch.setattr(ApiView, "permission_classes", [IsAuthenticated])
    visitor = guest()
    assert visitor.put(LIKE).status_code == api().get(LIKE).status_code == 200
    for path in f"{LIKE}/users", "/rankings/page", f"/thumbs/blog/{blog.pk}":
        assert (visitor.get(path).status_code, api().get(path).status_code) == (403, 401)

    class Closed(BasePermission):
        def has_permission(self, request, view):
            return False

    monkeypatch.setattr(ApiView, "permission_classes", [IsAuthenticated, Closed])
    assert visitor.delete(LIKE).status_code == 403
    assert api().post("/guests").status_code == 403


def test_tokens_are_limited_per_address(api, page, settings):
    settings.THUMBS_GUEST_RATE, settings.THUMBS_NUM_PROXIES = "2/hour", 1
    here, there = (api(**{"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2))
    assert [here.post("/guests").status_code for _ in range(3)] == [201, 201, 429]
    assert there.post("/guests").status_code == 201
    assert Guest.objects.count() == 3


def test_the_likers_list_pages_past_guests_and_names_none(api, guest, alice, monkeypatch):
    monkeypatch.setattr("thumbs.lists.merge.STRETCHES", 1)
    services.like(alice, "page", "home")
    for _ in range(3):
        guest().put(LIKE)
    for _ in range(2):
        first = selectors.likers(AnonymousUser(), "page", "home", limit=1)
        rest = selectors.likers(AnonymousUser(), "page", "home", cursor=first.next)
        assert [each.user for each in first.results + rest.results] == [alice]
        sync()
    assert live_count("home", "page") == 4


def test_events_mark_a_guest(guest):
    heard = []

    def hear(event, **_):
        heard.append(event.user)

    thumb_changed.connect(hear)
    try:
        guest().put(LIKE)
        sync()
        delivery.deliver_in_background(wait=30)
    finally:
        thumb_changed.disconnect(hear)
    assert heard == [{"id": f"-{Guest.objects.get().pk}", "guest": True}]


def test_idle_guests_are_forgotten_unless_they_like_something(guest, redis):
    liker, unliker, idler, reader = guest(), guest(), guest(), guest()
    liker.put(LIKE), unliker.put(LIKE), unliker.delete(LIKE)
    sync()
    idle_for(8)
    redis.flushall()
    reader.get(LIKE)
    guest()
    answers = [each.get(LIKE) for each in (liker, unliker, idler, reader)]
    assert [each.status_code for each in answers] == [200, 401, 401, 200]
    assert answers[0].json()["liked"]


@pytest.mark.with_redis
def test_a_guest_whose_like_still_waits_is_not_forgotten(guest):
    guest().put(LIKE)
    idle_for(8)
    SyncCursor.objects.update(stored_until=timezone.now() - timedelta(days=9))
    guest()
    sync()
    assert stored_count("home", "page") == 1


def test_the_admin_shows_a_guests_likes(guest, admin_client):
    guest().put(LIKE)
    sync()
    number = Guest.objects.get().pk
    for query in "", f"user=-{number}":
        assert f"guest {number}" in admin_client.get("/admin/thumbs/thumb/", {"q": query}).text


def test_a_guest_type_must_be_external(settings):
    settings.THUMBS_GUEST_TYPES = ["blog"]
    assert "thumbs.E060" in [each.id for each in run_checks(tags=["thumbs"])]


def test_an_export_marks_a_guest(guest):
    guest().put(LIKE)
    (line,) = run("export_thumbs").out.splitlines()[1:]
    assert line.startswith(f"guest:{Guest.objects.get().digest},page,home,")


def test_an_import_into_another_database_keeps_a_guests_token(guest, redis, tmp_path):
    visitor = guest()
    visitor.put(LIKE)
    exported = run("export_thumbs").out
    for model in Guest, Thumb, ThumbCount:
        model.objects.all().delete()
    redis.flushall()
    for _ in range(2):
        assert not run_import(tmp_path, exported).failed
    state = visitor.get(LIKE).json()
    assert (state["liked"], state["count"]) == (True, 1)


def test_an_account_may_like_what_a_guest_may(api, page, alice):
    assert api(alice).put(LIKE).json()["changed"]
