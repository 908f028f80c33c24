"""Live counts, on the front, on Django's own ASGI handler and on WSGI."""

import asyncio
import json
from contextlib import ExitStack
from dataclasses import replace
from queue import Queue
from unittest.mock import patch

import httpx
import pytest
from django.core.handlers.asgi import ASGIHandler
from rest_framework.permissions import IsAuthenticated

from blogs.models import Comment
from tests.deploy.gateway import nginx
from thumbs import registry, services
from thumbs.api.streams import frames, hub, views
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from thumbsite.dev.waiting import wait_for


def states_in(text):
    return [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data:")]


def counts_in(text):
    return [(each["type"], each["id"], each["count"]) for each in states_in(text)]


class Reader:
    """One ASGI request. The application's `send` waits while `reading` is clear."""

    def __init__(self, front, application, url, address):
        path, _, query = url.partition("?")
        scope = {
            "type": "http",
            "http_version": "1.1",
            "method": "GET",
            "scheme": "http",
            "path": f"/api/v1{path}",
            "raw_path": f"/api/v1{path}".encode(),
            "query_string": query.encode(),
            "headers": [(b"host", b"localhost")],
            "client": (address, 1),
            "server": None,
        }
        self._front, self._sent, self._inbox = front, Queue(), asyncio.Queue()
        self.reading = asyncio.Event()
        self.reading.set()
        self._inbox.put_nowait({"type": "http.request"})
        self.call = front.start(application(scope, self._inbox.get, self._send))
        self.status = self._sent.get(timeout=60)["status"]

    async def _send(self, message):
        self._sent.put(message)
        await self.reading.wait()

    def next(self):
        return self._sent.get(timeout=60).get("body", b"").decode()

    def resume(self):
        async def resume():
            self.reading.set()

        self._front.start(resume())

    def close(self):
        self.resume()
        self._front.start(self._inbox.put({"type": "http.disconnect"}))
        self.call.result(60)


def open_streams():
    return sum(len(each.streams) for each in list(hub._hubs.values()))


@pytest.fixture(params=["front", "django"])
def follow(request, front, monkeypatch):
    monkeypatch.setattr(hub, "TICK", 0.02)
    application = front.application if request.param == "front" else ASGIHandler()
    with ExitStack() as stack:

        def start(url, address="192.0.2.1"):
            reader = Reader(front, application, url, address)
            stack.callback(reader.close)
            return reader

        yield start
    wait_for(lambda: not hub._hubs)


def test_sends_every_item_and_then_each_change(follow, alice, blog):
    comment = Comment.objects.create(blog=blog, author=alice, content="Hello")
    reader = follow(f"/streams?item=blog:{blog.pk}&item=comment:{comment.pk}&item=blog:999999")
    assert counts_in(reader.next()) == [("blog", str(blog.pk), 0), ("comment", str(comment.pk), 0)]
    services.like(alice, comment)
    assert counts_in(reader.next()) == [("comment", str(comment.pk), 1)]
    services.unlike(alice, comment)
    assert counts_in(reader.next()) == [("comment", str(comment.pk), 0)]
    services.view(alice, blog)
    assert states_in(reader.next())[0]["views"] == 1


def test_a_reader_that_falls_behind_gets_only_the_latest(follow, make_user, blog):
    slow, quick = follow(f"/streams/blog?id={blog.pk}"), follow(f"/streams/blog?id={blog.pk}")
    slow.next(), quick.next()
    wait_for(lambda: open_streams() == 2)
    slow.reading.clear()
    for count in range(1, 5):
        services.like(make_user(), blog)
        assert states_in(quick.next())[0]["count"] == count
    slow.resume()
    assert [states_in(slow.next())[0]["count"] for _ in range(2)] == [1, 4]


def test_a_quiet_stream_has_heartbeats(follow, blog, monkeypatch):
    monkeypatch.setattr(hub, "QUIET", 0)
    reader = follow(f"/streams/blog?ids={blog.pk}")
    reader.next()
    assert reader.next() == ":\n\n"


def test_a_stream_ends_so_that_rights_are_checked_again(follow, blog, monkeypatch):
    monkeypatch.setattr(views, "PUBLIC_SECONDS", 0)
    reader = follow(f"/streams/blog?ids={blog.pk}")
    assert [bool(reader.next()) for _ in range(2)] == [True, False]


def test_a_stream_outlasts_a_failed_read(follow, alice, blog):
    reader = follow(f"/streams/blog?ids={blog.pk}")
    reader.next()
    with patch.object(frames, "perform", side_effect=hub.StreamsFull) as perform:
        wait_for(lambda: perform.called)
    services.like(alice, blog)
    assert states_in(reader.next())[0]["count"] == 1


def test_streams_are_limited_until_one_closes(follow, make_blog, blog, settings, monkeypatch):
    settings.THUMBS_MAX_STREAMS, settings.THUMBS_MAX_STREAMS_PER_ADDRESS = 2, 1
    settings.THUMBS_IP_RATE = "1000/min"
    monkeypatch.setattr(hub, "MAX_WATCHED", 1)
    url = f"/streams/blog?ids={blog.pk}"
    first = follow(url)
    wait_for(lambda: open_streams() == 1)
    assert follow(url).status == 429
    assert follow(f"/streams/blog?ids={make_blog().pk}", "192.0.2.2").status == 503
    assert follow(url, "192.0.2.2").status == 200
    wait_for(lambda: open_streams() == 2)
    assert follow(url, "192.0.2.3").status == 503
    first.close()
    wait_for(lambda: open_streams() == 1)
    assert follow(url).status == 200


def test_wsgi_sends_the_states_without_the_viewers_part_and_ends(api, alice, blog):
    services.like(alice, "bookmark", blog.pk)
    answer = api(alice).get(f"/streams/bookmark?ids={blog.pk}")
    assert answer.headers["Content-Type"] == "text/event-stream"
    assert answer.text.startswith("retry: ")
    assert states_in(answer.text) == [
        {"type": "bookmark", "id": str(blog.pk), "count": 1, "live": True}
    ]


def test_obeys_visible_and_the_permissions(api, alice, make_blog, monkeypatch):
    own, other = make_blog(author=alice), make_blog()
    mine = replace(registry.get_type("blog"), visible=lambda u, rows: rows.filter(author=u.pk))
    monkeypatch.setitem(registry._types, "blog", mine)
    url = f"/streams/blog?ids={own.pk},{other.pk}"
    assert counts_in(api(alice).get(url).text) == [("blog", str(own.pk), 0)]
    assert counts_in(api().get(url).text) == []
    monkeypatch.setattr(views.ApiView, "permission_classes", [IsAuthenticated])
    assert api().get(url).status_code == 401
    monkeypatch.setitem(registry._types, "page", registry.ItemType("page", guests=True))
    assert counts_in(api().get("/streams?item=page:a").text) == [("page", "a", 0)]
    assert api().get(f"/streams?item=page:a&item=blog:{own.pk}").status_code == 401


@pytest.mark.on_both_servers
def test_refuses_bad_input(api):
    too_many = ",".join(map(str, range(1, 202)))
    for url in ("", "?item=7", "?item=blog:x", "/blog", "/blog?ids=x", f"/blog?ids={too_many}"):
        assert api().get(f"/streams{url}").json()["code"] == "invalid"
    for url in ("?item=nothing:1", "/nothing?ids=1"):
        assert api().get(f"/streams{url}").json()["code"] == "unknown_type"


def test_events_pass_the_gateway_and_end_with_the_server(child_env, tmp_path, alice, blog):
    with (
        Web(tmp_path, port=free_port(), workers=1, env=child_env) as web,
        nginx(tmp_path, web.port) as gateway,
        httpx.stream("GET", f"{gateway.url}/api/v1/streams/blog?ids={blog.pk}", timeout=60) as got,
    ):
        chunks = got.iter_text()
        assert states_in(next(chunks))[0]["count"] == 0
        services.like(alice, blog)
        assert states_in(next(chunks))[0]["count"] == 1
        web.stop()
        assert list(chunks) == []  # Had the worker been killed, the body would lack its end.
