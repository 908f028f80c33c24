"""The admin's pages, as a member of staff uses them."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.likes import assert_settled, sync
from thumbs import services
from thumbs.admin import browsing
from thumbs.admin import sync as sync_page
from thumbs.admin.likes import ThumbAdmin
from thumbs.models import Compensation, DeadLetter, Rebuild, SliceLog, Thumb
from thumbs.sync import counts
from thumbs.values.items import Item
from thumbsite import redis_settings

THUMBS, DASHBOARD, SYNC = (f"/admin/thumbs/{name}/" for name in ("thumb", "dashboard", "sync"))
NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture
def stop_redis(settings, tmp_path):
    def stop():
        absent = redis_settings.from_url(f"unix://{tmp_path}/absent").cache
        settings.CACHES = {**settings.CACHES, "thumbs": absent}

    return stop


@pytest.fixture
def thumb(alice, blog):
    services.like(alice, "blog", blog.pk)
    sync()
    return Thumb.objects.get()


def row(user_id, item, liked_at=NOON):
    item_type, item_id = item.split(":")
    return Thumb.objects.create(
        user_id=user_id, item_type=item_type, item_id=item_id, liked_at=liked_at
    )


def listed(client, **query):
    """Give the rows of all pages."""
    rows, response = [], client.get(THUMBS, query)
    while True:
        page = response.context["cl"]
        rows += page.result_list
        if not page.older_url:
            return rows
        response = client.get(THUMBS + page.older_url)


def test_search_finds_users_and_items(admin_client, make_user):
    ming = make_user("小明")
    guest = make_user("ext:u-1", external_id="u-1")
    a, b, c = (
        row(user.pk, item, NOON - timedelta(hours=n))
        for n, (user, item) in enumerate(
            [(ming, f"blog:{guest.pk}"), (ming, "comment:7654321"), (guest, "blog:7654321")]
        )
    )
    for text, rows in {
        "小明": [a, b],
        f" {ming.pk} ": [a, b],
        "u-1": [c],
        str(guest.pk): [c],
        f"user={guest.pk}": [c],
        "7654321": [],
        f"blog:{guest.pk}": [a],
        "blog:007654321": [c],
        **{text: [] for text in ("小", "blog:七", "博客:3", "😀", "%", "'", ":", "9" * 99)},
    }.items():
        assert listed(admin_client, q=text) == rows, text
    assert listed(admin_client, q="小明", item_type="comment") == [b]
    make_user(str(ming.pk))
    assert listed(admin_client, q=ming.pk) == []
    assert listed(admin_client, q=f"user={ming.pk}") == [a, b]


@pytest.mark.parametrize("sifted", [2, 8, 1000])
def test_pages_hold_each_match_once_and_newest_first(admin_client, monkeypatch, sifted):
    monkeypatch.setattr(ThumbAdmin, "list_per_page", 3)
    monkeypatch.setattr(browsing, "SIFTED", sifted)
    rows = [
        row(user, f"{item_type}:{item_id}", NOON - timedelta(days=n % 2))
        for item_type in ("blog", "comment")
        for n in range(1, 8)
        for user, item_id in ((500, n), (n + 600, 500))
    ]
    for query, expected in [
        ({}, rows),
        ({"q": "500"}, rows[::2]),
        ({"q": "blog:500"}, rows[1:14:2]),
        ({"item_type": "blog"}, rows[:14]),
        ({"liked_at__gte": NOON}, [r for r in rows if r.liked_at == NOON]),
        (
            {"item_type": "comment", "liked_at__lt": NOON},
            [r for r in rows[14:] if r.liked_at < NOON],
        ),
    ]:
        found = listed(admin_client, **query)
        assert sorted(found, key=lambda r: r.pk) == expected, query
        assert found == sorted(found, key=lambda r: r.liked_at, reverse=True), query


def test_a_type_that_was_last_liked_long_ago_is_found(admin_client, monkeypatch):
    monkeypatch.setattr(ThumbAdmin, "list_per_page", 2)
    monkeypatch.setattr(browsing, "SIFTED", 3)
    old = [row(n, "comment:1", NOON - timedelta(minutes=n)) for n in range(1, 7)]
    for n in range(1, 7):
        row(n, "blog:1", NOON + timedelta(days=9))
        row(n, "blog:2", NOON - timedelta(days=9))
    counts.recount([Item("comment:1"), Item("blog:1"), Item("blog:2")])
    assert listed(admin_client, item_type="comment") == old
    assert listed(admin_client, item_type="comment", liked_at__lt=NOON - timedelta(days=2)) == []


@pytest.mark.parametrize("query", ["", "q=alice", "item_type=blog", "o=1&_facets=1&all=&p=9"])
def test_the_list_counts_nothing(admin_client, thumb, query):
    with CaptureQueriesContext(connection) as queries:
        assert "alice" in admin_client.get(f"{THUMBS}?{query}").text
    assert not [q for q in queries if "COUNT(" in q["sql"] or "DISTINCT" in q["sql"]]


@pytest.mark.parametrize(
    "query",
    [
        "after=x",
        f"after={2**62}:0:1",
        "item_type=博客",
        "liked_at__gte=soon",
        "liked_at__lt=0001-01-01T00:00%2B08:00",
        "item_id=七",
        "user__username=alice",
    ],
)
def test_a_bad_query_is_refused(admin_client, query):
    assert admin_client.get(f"{THUMBS}?{query}").status_code in {302, 400}


def test_rows_cannot_be_added_or_edited(admin_client, thumb):
    assert admin_client.get(f"{THUMBS}add/").status_code == 403
    assert admin_client.post(f"{THUMBS}{thumb.pk}/change/").status_code == 403


def test_removing_a_row_unlikes_even_for_a_deactivated_user(admin_client, thumb, alice, blog):
    alice.is_active = False
    alice.save()
    url = f"{THUMBS}{thumb.pk}/delete/"
    assert "alice" in admin_client.get(url).text
    assert listed(admin_client) == [thumb]
    admin_client.post(url, {"post": "yes"})
    assert listed(admin_client) == []
    assert LogEntry.objects.get().action_flag == DELETION
    sync()
    assert_settled(blog)


def test_only_ticked_rows_are_removed(admin_client, thumb, bob, blog):
    services.like(bob, "blog", blog.pk)
    sync()
    form = {"action": "delete_selected", "_selected_action": thumb.pk, "select_across": 1}
    assert "Remove these likes?" in admin_client.post(THUMBS, form).text
    assert "Removed 1 like." in admin_client.post(THUMBS, form | {"post": "yes"}, follow=True).text
    sync()
    assert_settled(blog, bob)


@pytest.mark.with_redis
def test_the_sync_page_shows_what_waits_and_stores_it(admin_client, thumb, alice, bob, blog):
    services.unlike(alice, "blog", blog.pk)
    services.like(bob, "blog", blog.pk)
    page = admin_client.get(SYNC).context
    assert page["status"].pending == 2
    assert [(c["user"], c["liked"]) for c in page["changes"]] == [("bob", True), ("alice", False)]
    assert "Stored 2 changes." in admin_client.post(f"{SYNC}now/", follow=True).text
    assert_settled(blog, bob)


@pytest.mark.with_redis
def test_sync_now_stops_when_its_time_is_up(admin_client, thumb, bob, blog, monkeypatch):
    monkeypatch.setattr(sync_page, "REQUEST_SECONDS", 0)
    services.like(bob, "blog", blog.pk)
    assert "More are waiting." in admin_client.post(f"{SYNC}now/", follow=True).text


@pytest.mark.with_redis
def test_the_dashboard_shows_likes_and_leads_to_a_removal(
    api, admin_client, thumb, alice, blog, settings
):
    assert DASHBOARD in admin_client.get("/admin/").text
    settings.THUMBS_USER_RATE = "1/hour"
    assert [api(alice).put(f"/thumbs/blog/{blog.pk}").status_code for _ in range(2)] == [200, 429]
    response = admin_client.get(DASHBOARD)
    assert [(r["title"], r["figure"]) for r in response.context["top_ever"]] == [("A title", 1)]
    ((bar, url),) = (each for each in response.context["bars"] if each[0].likes)
    assert bar.likes == 1
    assert admin_client.get(url).context["cl"].result_list == [thumb]
    remove = f"{DASHBOARD}remove/{alice.pk}/"
    assert remove in response.text
    assert "alice" in admin_client.get(remove).text
    assert "Removed 1 like." in admin_client.post(remove, {"post": "yes"}, follow=True).text
    sync()
    assert_settled(blog)


@pytest.mark.with_redis
def test_every_page_opens_with_redis_down(admin_client, thumb, stop_redis):
    rows = [
        thumb,
        SliceLog.objects.first(),
        DeadLetter.objects.create(record="<b>", cause="A trigger refused it"),
        Compensation.objects.create(finished_at=NOON),
        Rebuild.objects.create(shard=0, cause="wiped", lost_since=NOON),
    ]
    stop_redis()
    for each in rows:
        url = f"/admin/thumbs/{each._meta.model_name}/"
        assert admin_client.get(url).context["cl"].result_count == 1
        assert admin_client.get(f"{url}{each.pk}/change/").status_code == 200
    assert "A trigger refused it" in admin_client.get("/admin/thumbs/deadletter/").text
    for url in (DASHBOARD, SYNC):
        assert "Redis is unavailable" in admin_client.get(url).text
    for url in (f"{THUMBS}{thumb.pk}/delete/", f"{SYNC}now/"):
        (message,) = admin_client.post(url, {"post": "yes"}, follow=True).context["messages"]
        assert "Redis is unavailable" in str(message)
    assert not LogEntry.objects.exists()


def test_looking_and_acting_need_their_permissions(client, make_user, thumb, alice, blog):
    viewer = make_user(is_staff=True)
    client.force_login(viewer)
    assert {client.get(url).status_code for url in (THUMBS, DASHBOARD, SYNC)} == {403}
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    assert {client.get(url).status_code for url in (THUMBS, DASHBOARD, SYNC)} == {200}
    for url in (f"{THUMBS}{thumb.pk}/delete/", f"{DASHBOARD}remove/{alice.pk}/", f"{SYNC}now/"):
        assert client.post(url, {"post": "yes"}).status_code == 403
    assert_settled(blog, alice)
