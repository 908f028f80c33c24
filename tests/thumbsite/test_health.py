"""The probes, asked by IP address as a load balancer does."""

from contextlib import ExitStack

import pytest

from tests.downtime import age_backlog, mysql_down, redis_down
from thumbs.services import like

SITE = "http://192.0.2.7"  # Only a Host header: the client calls the application directly.


@pytest.mark.parametrize(
    ("outages", "code", "body"),
    [
        ([], 200, ["ok", "up", "up", 0, []]),
        ([redis_down], 200, ["degraded", "down", "up", None, ["redis_unavailable"]]),
        ([mysql_down], 200, ["degraded", "up", "down", 0, ["database_unavailable"]]),
        (
            [redis_down, mysql_down],
            503,
            ["down", "down", "down", None, ["database_unavailable", "redis_unavailable"]],
        ),
    ],
)
@pytest.mark.with_redis
def test_ready_while_either_store_answers(api, outages, code, body):
    with ExitStack() as stack:
        for outage in outages:
            stack.enter_context(outage())
        alive, ready = api().get(f"{SITE}/healthz"), api().get(f"{SITE}/readyz")
    assert (alive.status_code, ready.status_code) == (200, code)
    names = ["status", "redis", "mysql", "lag_seconds", "problems"]
    assert ready.json() == dict(zip(names, body, strict=True))
    assert "no-store" in ready.headers["Cache-Control"]


@pytest.mark.with_redis
def test_gives_the_lag(api, redis, alice, blog):
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    assert api().get(f"{SITE}/readyz/").json()["lag_seconds"] >= 90


def test_other_paths_still_check_the_host(api):
    assert api().get(f"{SITE}/admin/").status_code == 400
