import pytest
from django.db import OperationalError, connection
from django.test import Client

from blogs.models import Blog, Comment
from tests.likes import sync
from thumbs import services
from thumbs.errors import RedisUnavailable
from thumbs.redis.client.connection import transport

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def reader(client, alice):
    client.force_login(alice)
    return client


def posts(response):
    return [card.post for card in response.context["cards"]]


def test_users_text_stays_text_on_every_page(reader, make_user, make_blog):
    author = make_user(MARKUP, is_staff=True)
    blog = make_blog(pk=1, author=author, title=MARKUP, content=MARKUP)
    Comment.objects.create(pk=1, blog=blog, author=author, content=MARKUP)
    for item_type in ("blog", "comment", "bookmark"):
        services.like(author, item_type, 1)
    sync()
    reader.force_login(author)
    for path in [
        *("/", f"/?search={MARKUP}", f"/?search=x{MARKUP}", "/rankings", f"/authors/{author.pk}"),
        *("/likes", "/likes?type=comment", "/likes?type=bookmark"),
        *("/blogs/1", "/blogs/1/likers", "/blogs/1/comment", "/blogs/1/edit", "/blogs/1/delete"),
        *("/comments/1/edit", "/comments/1/delete"),
    ]:
        response = reader.get(path)
        assert response.status_code == 200, path
        assert MARKUP not in response.text, path
        assert "&lt;script&gt;" in response.text, path


def test_the_list_pages_within_a_search(client, make_blog):
    wanted = [make_blog(title="Tea & cake") for _ in range(21)]
    make_blog(title="Coffee")
    first = client.get("/", {"search": "tea &"})
    following = f"?search=tea+%26&cursor={first.context['next']}"
    assert following.replace("&", "&amp;") in first.text
    assert posts(first) + posts(client.get(f"/{following}")) == wanted[::-1]


def test_rankings_likes_and_the_profile_follow_the_likes(reader, alice, bob, make_blog):
    one, two, saved = make_blog(), make_blog(), make_blog()
    comment = Comment.objects.create(blog=one, author=one.author, content="Hi")
    for user, item_type, item in [
        (alice, "blog", one),
        (bob, "blog", one),
        (bob, "blog", two),
        (bob, "comment", comment),
        (alice, "bookmark", saved),
    ]:
        services.like(user, item_type, item.pk)
    assert posts(reader.get("/likes")) == [one]
    assert posts(reader.get("/likes?type=bookmark")) == [saved]
    sync()
    assert posts(reader.get("/rankings?period=week")) == [one, two]
    assert posts(reader.get("/?ordering=most_liked")) == [one, two, saved]
    assert reader.get(f"/authors/{one.author_id}").context["likes_received"] == 4


def test_only_authors_have_a_public_profile(reader, alice, bob):
    assert reader.get(f"/authors/{bob.pk}").status_code == 404
    assert reader.get(f"/authors/{alice.pk}").status_code == 200


@pytest.mark.parametrize("model", [Blog, Comment])
def test_only_the_author_edits_and_deletes(client, alice, bob, make_blog, model):
    Comment.objects.create(pk=1, blog=make_blog(pk=1, author=alice), author=alice, content="Hi")
    path, text = f"/{model._meta.model_name}s/1", {"title": "New", "content": "New"}
    assert client.post(f"{path}/edit", text).status_code == 403
    assert client.get(f"{path}/edit").url.startswith("/sign-in?next=")
    client.force_login(bob)
    assert [client.post(f"{path}/{do}", text).status_code for do in ("edit", "delete")] == [403] * 2
    client.force_login(alice)
    client.post(f"{path}/edit", text)
    client.get(f"{path}/delete")
    assert model.objects.get().content == "New"
    client.post(f"{path}/delete")
    assert not model.objects.exists()


def test_a_limited_write_keeps_the_text(reader, blog, settings):
    settings.THUMBS_USER_RATE = "1/hour"
    assert reader.post("/write", {"title": "One", "content": "x"}).status_code == 302
    response = reader.post(f"/blogs/{blog.pk}/comment", {"content": "My long thought"})
    assert (response.status_code, "Retry-After" in response) == (429, True)
    assert "My long thought" in response.text
    assert not Comment.objects.exists()
    assert reader.post(f"/blogs/{Blog.objects.get(title='One').pk}/delete").status_code == 429


def test_a_session_needs_the_csrf_token(alice, blog):
    client = Client(enforce_csrf_checks=True)
    client.force_login(alice)
    assert client.put(f"/api/v1/thumbs/blog/{blog.pk}").status_code == 403
    response = client.post("/write", {"title": "x", "content": "x"})
    assert (response.status_code, "This form has expired" in response.text) == (403, True)


def test_closed_registration_has_no_link_and_no_page(client, settings):
    settings.OPEN_REGISTRATION = False
    assert "/sign-up" not in client.get("/").text + client.get("/sign-in").text
    assert client.get("/sign-up").status_code == 403


def test_sign_in_is_limited(client, settings):
    settings.LOGIN_RATE = "1/hour"
    wrong = {"username": "alice", "password": "wrong"}
    assert [client.post("/sign-in", wrong).status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nowhere", 404),
        ("/blogs/999", 404),
        (f"/blogs/{'9' * 30}/likers", 404),
        (f"/authors/{'9' * 5000}", 404),
        ("/?cursor=x", 400),
        ("/likes?cursor=x", 400),
        ("/?search=%00%ff&ordering=x", 200),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_addresses_get_a_page_of_the_site(reader, path, status):
    response = reader.get(path)
    assert (response.status_code, "site.css" in response.text) == (status, True)


@pytest.mark.parametrize("path", ["/", "/rankings", "/write", "/sign-in"])
def test_a_mysql_outage_is_a_503_page(reader, path):
    def fail(*args):
        raise OperationalError(2013, "Lost connection to MySQL server during query")

    with connection.execute_wrapper(fail):
        response = reader.get(path)
    assert (response.status_code, "Retry-After" in response) == (503, True)
    assert "The database is unavailable." in response.text


@pytest.mark.with_redis
def test_reading_and_writing_go_on_without_redis(reader, alice, blog, monkeypatch):
    def fail(*args):
        raise RedisUnavailable

    services.like(alice, "blog", blog.pk)
    sync()
    monkeypatch.setattr(type(transport()), "exchange", fail)
    for path in ("/", "/rankings", "/likes", blog.get_absolute_url()):
        assert 'count="1"' in reader.get(path).text
    assert reader.post("/write", {"title": "x", "content": "x"}).status_code == 302
