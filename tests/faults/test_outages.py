"""What real processes answer while a store is down or hung, and that they recover unaided."""

from itertools import count

import pytest

from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import stored_likes
from thumbsite.drill.stack import Stack, killed, paused

PASSWORD = "a long enough password"
outages = pytest.mark.parametrize("outage", [killed, paused])
unused = count(1)  # Numbers of users and blogs that no test has touched.


@pytest.fixture(scope="module")
def stack(tmp_path_factory, database):
    stack = Stack(tmp_path_factory.mktemp("outages"), users=20, blogs=20, database=database)
    stack.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    with stack.running():
        stack.manage("createsuperuser", "--noinput", "--username=boss", "--email=boss@example.com")
        stack.sync_every(1)
        yield stack


@pytest.fixture
def web(stack):
    with stack.client(timeout=30) as client:
        yield client


def thumb(stack, web, method, *, user, blog):
    return web.request(method, f"/api/v1/thumbs/blog/{blog}", headers=stack.login(user))


def assert_refused(answer, code):
    assert (answer.status_code, answer.json()["code"]) == (503, code)
    assert int(answer.headers["Retry-After"]) > 0


def assert_degraded(web, **stores):
    answer = web.get("/readyz")
    assert answer.status_code == 200
    assert answer.json().items() >= {"status": "degraded", **stores}.items()
    assert web.get("/healthz").status_code == 200


def assert_recovers(stack, web):
    """A cold like is taken and stored by the processes that went through the outage."""
    cold = next(unused)
    wait_for(lambda: thumb(stack, web, "PUT", user=cold, blog=cold).status_code == 200)
    wait_for(lambda: (cold, cold) in stored_likes(stack))
    # Each web process has a breaker of its own, and a new connection may reach any of them.
    wait_for(lambda: all(is_ready(stack) for _ in range(10)))


def is_ready(stack):
    with stack.client() as client:
        return client.get("/readyz").json()["status"] == "ok"


@outages
def test_without_redis_writes_are_refused_and_the_rest_comes_from_mysql(stack, web, outage):
    n = next(unused)
    wait_for(lambda: thumb(stack, web, "PUT", user=n, blog=n).status_code == 200)
    stack.await_sync()

    with outage(stack.redis):
        assert_refused(thumb(stack, web, "PUT", user=n, blog=n), "redis_unavailable")
        state = thumb(stack, web, "GET", user=n, blog=n).json()
        assert (state["liked"], state["count"], state["live"]) == (True, 1, False)
        assert web.get(f"/api/v1/blogs/{n}").json()["thumb_count"] == 1
        assert_degraded(web, redis="down", mysql="up")

        with stack.client(timeout=30) as browser:
            browser.get("/admin/login/")
            form = {"username": "boss", "password": PASSWORD, "next": "/admin/"}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            page = browser.post("/admin/login/", data=form, follow_redirects=True)
            assert (page.status_code, page.url.path) == (200, "/admin/")

    assert_recovers(stack, web)


@outages
def test_without_mysql_warm_likes_go_on_and_cold_ones_are_refused(stack, web, outage):
    warm, cold = next(unused), next(unused)
    wait_for(lambda: thumb(stack, web, "GET", user=warm, blog=warm).json().get("live"))

    with outage(stack.database):
        assert thumb(stack, web, "PUT", user=warm, blog=warm).json()["changed"]
        state = thumb(stack, web, "GET", user=warm, blog=warm).json()
        assert (state["liked"], state["count"], state["live"]) == (True, 1, True)
        assert_refused(thumb(stack, web, "PUT", user=warm, blog=cold), "database_unavailable")
        assert_refused(thumb(stack, web, "PUT", user=cold, blog=warm), "database_unavailable")
        assert_degraded(web, redis="up", mysql="down")

    assert_recovers(stack, web)
    assert (warm, warm) in stored_likes(stack)


def test_without_either_store_the_process_is_alive_but_not_ready(stack, web):
    with killed(stack.database), killed(stack.redis):
        assert web.get("/healthz").status_code == 200
        assert web.get("/readyz").status_code == 503
        for method in ("GET", "PUT"):
            answer = thumb(stack, web, method, user=1, blog=1)
            assert (answer.status_code, "Retry-After" in answer.headers) == (503, True)

    assert_recovers(stack, web)
