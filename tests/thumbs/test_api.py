"""Like, unlike and states over HTTP."""

import pytest

from blogs.models import Comment
from tests.likes import stored_likers, sync
from thumbs.errors import RedisUnavailable
from thumbs.redis.client.node import Node
from thumbs.services import like

pytestmark = pytest.mark.on_both_servers


def problem(response):
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def test_like_repeat_read_and_unlike(api, alice, blog):
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    state = {"type": "blog", "id": str(blog.pk), "liked": True, "count": 1, "live": True}
    assert client.put(url).json() == {**state, "changed": True}
    assert client.put(url).json() == {**state, "changed": False}
    assert client.get(url).json() == client.get(f"{url}/").json() == {**state, "views": 0}
    assert api().get(url).json() == {**state, "liked": False, "views": 0}
    assert client.delete(url).json() == {**state, "liked": False, "count": 0, "changed": True}


@pytest.mark.with_redis
def test_a_warm_like_is_one_round_trip_and_no_sql(
    api, alice, blog, monkeypatch, settings, django_assert_num_queries
):
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    client.put(url)
    trips, exchange = [], Node.send
    monkeypatch.setattr(Node, "send", lambda *args: trips.append(1) or exchange(*args))
    with django_assert_num_queries(0):
        assert client.delete(url).json()["changed"]
    assert len(trips) == (2 if "cluster" in settings.REDIS_URL else 1)


def test_types_and_ids_are_kept_apart(api, alice, make_blog):
    blog = make_blog(pk=1)
    Comment.objects.create(pk=1, blog=blog, author=alice, content="First")
    client = api(alice)
    assert client.put("/thumbs/blog/001").json()["id"] == "1"
    assert client.put("/thumbs/blog/1").json()["changed"] is False
    assert client.get("/thumbs/comment/1").json()["count"] == 0
    assert problem(client.put("/thumbs/blog/999")) == (404, "item_not_found")
    assert problem(client.put("/thumbs/Blog/1")) == (404, "unknown_type")


def test_an_id_past_what_a_double_holds_stays_exact(api, alice, make_blog):
    make_blog(pk=9007199254740992)
    make_blog(pk=9007199254740993)
    assert api(alice).put("/thumbs/blog/9007199254740993").json()["id"] == "9007199254740993"
    sync()
    assert stored_likers("9007199254740993") == [alice.pk]
    states = api().get("/thumbs/blog?ids=9007199254740992,9007199254740993").json()["results"]
    assert [state["count"] for state in states] == [0, 1]


@pytest.mark.parametrize(
    "bad", ["abc", "-1", "1.0", "1e3", "%D9%A1", "%00", "%FF", "9" * 19, "9" * 5000]
)
def test_a_malformed_id_is_named(api, alice, bad):
    assert problem(api(alice).put(f"/thumbs/blog/{bad}")) == (404, "invalid_id")
    answer = api().get(f"/thumbs/blog?ids=1,{bad}")
    assert problem(answer) == (400, "invalid")
    assert answer.json()["errors"][0]["field"] == "ids"


def test_states_come_in_the_order_asked_without_unknown_items(api, alice, make_blog):
    first, second = make_blog(), make_blog()
    like(alice, "blog", first.pk)
    answer = api(alice).get(f"/thumbs/blog?ids={second.pk},0,{first.pk}").json()
    assert [(state["id"], state["liked"]) for state in answer["results"]] == [
        (str(second.pk), False),
        (str(first.pk), True),
    ]


def test_states_take_1_to_100_ids(api):
    assert api().get("/thumbs/blog?ids=" + ",".join(["0"] * 100)).json() == {"results": []}
    for query in ("", "?ids=", "?ids=" + ",".join(["0"] * 101)):
        assert problem(api().get(f"/thumbs/blog{query}")) == (400, "invalid")


def test_writing_needs_a_token_and_a_bad_one_is_refused_everywhere(api, alice, blog):
    answer = api().put(f"/thumbs/blog/{blog.pk}")
    assert problem(answer) == (401, "not_authenticated")
    assert answer.headers["WWW-Authenticate"].startswith("Bearer")
    forged = api(Authorization=api(alice).headers["Authorization"][:-4] + "AAAA")
    for method in ("GET", "PUT", "DELETE"):
        for path in (f"blog/{blog.pk}", "blog/0", "nothing/1", "blog?ids=1"):
            assert forged.request(method, f"/thumbs/{path}").status_code == 401
    assert api().get(f"/thumbs/blog/{blog.pk}").json()["count"] == 0


def test_what_is_not_the_api_is_still_a_problem_document(api, alice):
    assert problem(api().get("/nothing")) == (404, "no_such_route")
    assert problem(api(Host="other.example").get("/thumbs/blog/1")) == (400, "bad_host")
    answer = api(alice).post("/thumbs/blog/1")
    assert problem(answer) == (405, "method_not_allowed")
    assert {"PUT", "HEAD"} <= set(answer.headers["Allow"].split(", "))


@pytest.mark.with_redis
def test_with_redis_down_writes_are_refused_and_reads_come_from_mysql(
    api, alice, bob, blog, monkeypatch
):
    def down(*args):
        raise RedisUnavailable

    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    client.put(url)
    sync()
    like(bob, "blog", blog.pk)
    monkeypatch.setattr(Node, "send", down)
    answer = client.delete(url)
    assert problem(answer) == (503, "redis_unavailable")
    assert answer.headers["Retry-After"] == "1"
    state = client.get(url).json()
    assert (state["liked"], state["count"], state["live"]) == (True, 1, False)


@pytest.mark.parametrize("parameters", ["charset=hex", "a*=x'y'%ff", "charset=utf-16"])
def test_content_type_parameters_are_ignored(api, alice, parameters):
    client = api(alice, **{"Content-Type": f"application/json; {parameters}"})
    body = '{"title": "标题", "content": "🙂"}'.encode()
    assert client.post("/blogs?a=b", content=body).json()["title"] == "标题"
    assert client.get("http://localhost/?search=a").status_code == 200


def test_the_schema_refuses_with_a_problem_document(api):
    assert problem(api().post("/schema")) == (405, "method_not_allowed")


def test_one_url_sets_the_state_of_any_item_of_a_type(api, alice, blog):
    client = api(alice)
    for item_id, liked, count in ((str(blog.pk), True, 1), (blog.pk, False, 0)):
        state = client.put("/thumbs/blog", json={"id": item_id, "liked": liked}).json()
        assert (state["liked"], state["count"], state["changed"]) == (liked, count, True)
    for body in ({"id": blog.pk}, {"id": [1], "liked": True}, {"id": 1, "liked": 1}, []):
        assert problem(client.put("/thumbs/blog", json=body)) == (400, "invalid")
    assert problem(client.put("/thumbs/blog", json={"id": 0, "liked": True}))[0] == 404
