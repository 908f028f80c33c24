"""Every test starts with an empty MySQL and Redis, and its transactions really commit."""

import threading
from dataclasses import replace
from itertools import count
from math import inf

import httpx
import pytest
from django.core.management.color import no_style
from django.db import connection
from django.test import TransactionTestCase
from django.utils import translation
from django_redis import get_redis_connection

from blogs.models import Blog
from tests.front import RunningFront, WsgiServer
from thumbs import reactions, registry
from thumbs.access import admission, guests
from thumbs.cache.local import local_counts
from thumbs.redis import room
from thumbs.redis.client.connection import ownership
from thumbs.values import clock
from users import authentication, tokens
from users.models import User


@pytest.fixture(scope="session", autouse=True)
def _quick_flush():
    """Empty the tables after a test, but keep the permissions, which Django would build anew."""

    def flush(_):
        tables = set(connection.introspection.django_table_names(only_existing=True))
        tables -= {"auth_permission", "django_content_type"}
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), sorted(tables)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", flush)
        yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The database goes with its server. PostgreSQL drops none that a thread still has open."""
    return True


@pytest.fixture(autouse=True)
def redis(transactional_db, monkeypatch):
    # So that no call is sent only because a test ran slowly.
    monkeypatch.setattr("thumbs.redis.client.ownership.RECHECK_SECONDS", inf)
    client = get_redis_connection("thumbs")
    client.flushall()
    local_counts.clear()
    reactions.forget()
    ownership.cache_clear()
    authentication.forget_claims()
    guests.claim.cache_clear()
    admission.own_logs.clear()
    room.measure_again()
    return client


@pytest.fixture(autouse=True)
def _as_a_new_process(monkeypatch):
    """A page leaves its language active, and a clock that a test has set is remembered."""
    translation.deactivate()
    monkeypatch.setattr(clock, "_offsets", clock._offsets[:1])
    clock._origin.cache_clear()


@pytest.fixture(autouse=True)
def _no_courier(monkeypatch):
    """In direct mode too, events wait until the test delivers them."""
    monkeypatch.setattr("thumbs.events.courier.send", lambda: None)


@pytest.fixture(autouse=True)
def _no_compensation_left(redis):
    """In direct mode, the admin starts one in a thread."""
    yield
    for thread in threading.enumerate():
        if thread.name == "compensation":
            thread.join()


@pytest.fixture
def make_user():
    numbers = count(1)
    return lambda name=None, **fields: User.objects.create(
        username=name or f"user{next(numbers)}", **fields
    )


@pytest.fixture
def alice(make_user):
    return make_user("alice")


@pytest.fixture
def bob(make_user):
    return make_user("bob")


@pytest.fixture
def make_blog(make_user):
    author = make_user("author")
    return lambda **fields: Blog.objects.create(
        **{"author": author, "title": "A title", "content": "Some text", **fields}
    )


@pytest.fixture
def blog(make_blog):
    return make_blog()


@pytest.fixture
def change_blog_type(monkeypatch):
    """Give `blog` other options. In the tests it starts with no reactions."""

    def change(**options):
        monkeypatch.setitem(registry._types, "blog", replace(registry.get_type("blog"), **options))
        reactions.forget()

    yield change
    reactions.forget()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("on_both_servers") and "api" in metafunc.fixturenames:
        metafunc.parametrize("transport", ["wsgi", "asgi"], indirect=True)


@pytest.fixture(scope="session")
def front():
    return RunningFront()


@pytest.fixture
def transport(request):
    """The real WSGI application or, for a test that is marked `on_both_servers`, the ASGI one."""
    if getattr(request, "param", None) == "asgi":
        return request.getfixturevalue("front")
    return WsgiServer()


@pytest.fixture
def api(transport):
    """Make an HTTP client: `api()`, or `api(user)` with a token."""

    def client(user=None, **headers):
        if user:
            headers["Authorization"] = f"Bearer {tokens.issue(user)[0]}"
        return httpx.Client(
            transport=transport, base_url="http://localhost/api/v1", headers=headers
        )

    return client
