from datetime import datetime

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from blogs.models import MAX_BLOG_LENGTH, Blog, Comment
from tests.databases import rows_read
from tests.likes import stored_likers, sync
from thumbs import services
from thumbs.lists import keyset
from thumbs.redis.client.connection import transport
from users import service_keys

BIG = 9007199254740993


def titles(response):
    return [blog["title"] for blog in response.json()["results"]]


def test_a_blog_round_trips(api, alice):
    text = {"title": "点赞 👍🏽", "content": "第一行\n\n<b>two</b>"}
    created = api(alice).post("/blogs", json={**text, "thumb_count": 9, "author": "1"})
    assert created.status_code == 201
    blog, row = created.json(), Blog.objects.get()
    assert api().get(f"/blogs/00{row.pk}").json() == blog
    assert api().get("/blogs").json() == {"results": [blog], "next": None}
    assert datetime.fromisoformat(blog.pop("created_at")) == row.created_at
    assert datetime.fromisoformat(blog.pop("updated_at")) == row.updated_at
    author = {"id": str(alice.pk), "username": "alice"}
    state = {"thumb_count": 0, "liked": False, "live": True}
    assert blog == {"id": str(row.pk), **text, "author": author, **state}


def test_lists_show_unsynced_likes_and_the_viewers_state(api, alice, bob, blog):
    comment = api(bob).post(f"/blogs/{blog.pk}/comments", json={"content": "Hi"}).json()
    assert comment["blog"] == str(blog.pk)
    services.like(alice, "blog", blog.pk)
    services.like(alice, "comment", comment["id"])
    for path in ("/blogs", f"/blogs/{blog.pk}/comments"):
        for viewer in (alice, bob, None):
            (shown,) = api(viewer).get(path).json()["results"]
            assert (shown["thumb_count"], shown["liked"]) == (1, viewer is alice)


@pytest.mark.parametrize(("path", "queries"), [("/blogs", 2), ("/blogs/1/comments", 3)])
@pytest.mark.with_redis
def test_a_warm_page_costs_fixed_queries_and_one_round_trip(
    api, alice, make_blog, path, queries, django_assert_num_queries, monkeypatch
):
    for pk in range(1, 21):
        make_blog(pk=pk)
        Comment.objects.create(blog_id=1, author=alice, content="Hi")
    client = api(alice)
    client.get(path)
    trips, real = [], type(transport()).exchange
    monkeypatch.setattr(
        type(transport()), "exchange", lambda *a, **k: trips.append(a) or real(*a, **k)
    )
    with django_assert_num_queries(queries):
        assert len(client.get(path).json()["results"]) == 20
    assert len(trips) == 1


@pytest.mark.database("mysql")
@pytest.mark.parametrize("path", ["/api/v1/blogs", "/", "/admin/blogs/blog/"])
def test_a_small_table_of_users_does_not_make_a_page_sort_all_blogs(admin_client, alice, path):
    Blog.objects.bulk_create(Blog(author=alice, title="x", content="x") for _ in range(2000))
    with CaptureQueriesContext(connection) as queries:
        admin_client.get(path)
    (listing,) = [query["sql"] for query in queries if "`title`" in query["sql"]]
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE TABLE blogs_blog, users_user")
        cursor.execute(f"EXPLAIN {listing}")
        assert "filesort" not in str(cursor.fetchall())


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("BREAD", ["Rye bread 🍞"]),
        ("bread rye", ["Rye bread 🍞"]),
        ("🍞", ["Rye bread 🍞"]),
        ("面条", ["一碗面条 🍜"]),
        ("%", ["100% tea"]),
        ("_", []),
        ("'\\", []),
    ],
)
def test_search(api, make_blog, search, found):
    for title in ("Rye bread 🍞", "一碗面条 🍜", "100% tea"):
        make_blog(title=title)
    assert titles(api().get("/blogs", params={"search": search})) == found


@pytest.mark.parametrize(("ordering", "expected"), [("newest", "edcba"), ("most_liked", "bdaec")])
def test_paging_in_each_order(api, alice, bob, make_blog, ordering, expected):
    for title, likers in zip("abcde", [[bob], [alice, bob], [], [bob], []], strict=True):
        blog = make_blog(title=title)
        for liker in likers:
            services.like(liker, "blog", blog.pk)
    sync()
    seen, url = [], f"/blogs?limit=2&ordering={ordering}"
    while url:
        response = api().get(url)
        seen, url = seen + titles(response), response.json()["next"]
    assert "".join(seen) == expected


@pytest.mark.parametrize("kind", ["blogs", "comments"])
def test_only_the_author_or_staff_may_change(api, alice, bob, make_user, make_blog, kind):
    blog = make_blog(author=alice, pk=1)
    Comment.objects.create(pk=1, blog=blog, author=alice, content="Hi")
    path, staff = f"/{kind}/1", make_user(is_staff=True, is_superuser=True)
    for user, status in [(None, 401), (bob, 403)]:
        assert api(user).patch(path, json={"content": "Mine"}).status_code == status
        assert api(user).delete(path).status_code == status
    assert api().get(path).json()["content"] != "Mine"
    for user in (alice, staff):
        changed = api(user).patch(path, json={"content": user.username}).json()
        assert (changed["content"], changed["author"]["username"]) == (user.username, "alice")
    assert api(alice).delete(path).status_code == 204
    assert api().get(path).status_code == 404


def test_a_hosts_user_cannot_write(api):
    key = service_keys.create("shop")[0]
    host = api(Authorization=f"Bearer {key}", **{"Thumbs-User": "u1"})
    answer = host.post("/blogs", json={"title": "Hello", "content": "There"})
    assert (answer.status_code, answer.json()["code"]) == (403, "account_required")


def test_deleting_a_blog_removes_the_likes_of_its_comments(api, alice, blog):
    comment = Comment.objects.create(blog=blog, author=alice, content="Hi")
    services.like(alice, "comment", comment.pk)
    sync()
    api(blog.author).delete(f"/blogs/{blog.pk}")
    sync()
    assert stored_likers(comment.pk, "comment") == []


def test_an_id_past_what_a_double_holds(api, alice, make_blog):
    make_blog(pk=BIG - 1)
    make_blog(pk=BIG)
    api(alice).put(f"/thumbs/blog/{BIG}")
    first = api().get("/blogs?limit=1").json()
    second = api().get(first["next"]).json()
    shown = [(blog["id"], blog["thumb_count"]) for blog in first["results"] + second["results"]]
    assert shown == [(str(BIG), 1), (str(BIG - 1), 0)]


def test_absent_and_absurd_ids_are_404(api, alice):
    client, body = api(alice), {"content": "Hi"}
    for bad in ("999", "-1", "abc", "٣", str(2**63), "9" * 5000):
        for method, path in [
            *[
                (m, f"/{k}/{bad}")
                for m in ("GET", "PATCH", "DELETE")
                for k in ("blogs", "comments")
            ],
            *[(m, f"/blogs/{bad}/comments") for m in ("GET", "POST")],
        ]:
            problem = client.request(method, path, json=body).json()
            assert problem["code"] == ("item_not_found" if bad == "999" else "invalid_id")


@pytest.mark.parametrize(
    "query",
    ["ordering=title", "limit=0", "limit=x", "cursor=x", "search=%00", "search=" + "a" * 201],
)
def test_a_bad_query_is_named(api, query):
    response = api().get(f"/blogs?{query}")
    assert response.status_code == 400
    assert query.split("=")[0] in response.json()["detail"]


def test_a_bad_body_is_named_and_changes_nothing(api, alice):
    for body, cause in [
        ({"content": "x"}, "title"),
        ({"title": " ", "content": "x"}, "title"),
        ({"title": "x" * 201, "content": "x"}, "title"),
        ({"title": "a\0", "content": "x"}, "title"),
        ({"title": "x", "content": ["x"]}, "content"),
        ({"title": "x", "content": "x" * (MAX_BLOG_LENGTH + 1)}, "content"),
        ([], "dictionary"),
    ]:
        response = api(alice).post("/blogs", json=body)
        assert response.status_code == 400
        assert cause in response.json()["detail"]
    assert not Blog.objects.exists()


def test_a_false_token_is_401_even_on_an_empty_list(api, alice):
    assert api(Authorization=f"Bearer {alice.pk}.{'a' * 43}").get("/blogs").status_code == 401


def test_the_schema_describes_just_what_is_sent(api, blog, tmp_path):
    Comment.objects.create(blog=blog, author=blog.author, content="Hi")
    call_command("spectacular", "--fail-on-warn", file=tmp_path / "schema.yaml")
    schemas = api().get("/schema?format=json").json()["components"]["schemas"]
    for name, path in [("Blog", "/blogs"), ("Comment", f"/blogs/{blog.pk}/comments")]:
        assert schemas[name]["properties"].keys() == api().get(path).json()["results"][0].keys()


@pytest.mark.parametrize("ordering", ["newest", "most_liked"])
def test_a_search_reads_only_so_many_titles_a_page(api, client, alice, monkeypatch, ordering):
    monkeypatch.setattr(keyset, "SIFTED", 100)
    teas = [900, 801, 800, 799, 798, 1]
    Blog.objects.bulk_create(
        Blog(pk=n, author=alice, title="Tea" if n in teas else "Rye", thumb_count=n // 700)
        for n in range(1, 1001)
    )
    sync()  # So that no page has to open the shard.
    url, found = f"/blogs?search=tea&limit=2&ordering={ordering}", []
    while url:
        with rows_read(analyzed=True) as read:
            page = api().get(url).json()
        assert read.count < 350
        found += [int(each["id"]) for each in page["results"]]
        url = page["next"]
    assert found == teas
    text = client.get("/", {"search": "coffee", "ordering": ordering}).text
    assert ("No title matches" in text, "Next page" in text) == (False, True)
