"""Concurrent requests share their trips, and no kind of work holds up another."""

import asyncio
import gc
import socket
import threading
import tracemalloc
from contextlib import contextmanager
from threading import Event
from unittest.mock import patch

import httpx
import pytest
from django.contrib import auth
from django.db import OperationalError
from django.urls import reverse

from tests.faults.interrupts import intercepted, name_of
from tests.front import RunningFront
from tests.likes import assert_settled, sync
from thumbs.cache import merging, writing
from thumbs.db import stored
from thumbs.db.dialect import sql
from thumbs.sync import durability
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from thumbsite.front import pools, requests
from users import external, queries, service_keys


@pytest.fixture
def transport(front):
    return front


def like(client, blog, method="PUT"):
    return client.build_request(method, f"/thumbs/blog/{getattr(blog, 'pk', blog)}")


@contextmanager
def stalled(owner, name):
    """Hold every call of a function until the block ends. Gives the event of the first call."""
    real, entered, go = getattr(owner, name), Event(), Event()

    def held(*args, **kwargs):
        entered.set()
        assert go.wait(60)
        return real(*args, **kwargs)

    with patch.object(owner, name, held):
        try:
            yield entered
        finally:
            go.set()


@pytest.fixture
def warm(api, alice, blog):
    client = api(alice)
    assert client.send(like(client, blog)).status_code == 200
    return client


@pytest.mark.one_node
def test_likes_that_wait_together_are_one_script_call(api, front, make_user, blog):
    clients = [api(make_user()) for _ in range(20)]
    front.together([like(client, blog, "GET") for client in clients])
    calls = []
    with intercepted(lambda commands: calls.extend(map(name_of, commands))):
        answers = front.together([like(client, blog) for client in clients])
        states = front.together([like(client, blog, "GET") for client in clients])
    assert [each.json()["count"] for each in answers] == list(range(1, 21))
    assert all(each.json()["liked"] for each in states)
    assert [call for call in calls if call != "INFO"] == ["write", "read", "read_views"]


def test_misses_that_wait_together_are_one_set_of_queries(api, front, warm, blog):
    key = service_keys.create("shop")[0]

    def queries_for(users):
        clients = [api(Authorization=f"Bearer {key}", **{"Thumbs-User": each}) for each in users]
        with patch.object(sql, "run", wraps=sql.run) as run:
            answers = front.together([like(client, blog) for client in clients])
        assert all(each.json()["changed"] for each in answers)
        return sum(bool(call.args[1]) for call in run.call_args_list)

    assert queries_for([f"u{n}" for n in range(30)]) <= queries_for(["alone"]) + 1


def test_each_request_has_its_own_outcome(api, front, warm, make_user, make_blog, blog, settings):
    settings.THUMBS_USER_RATE = "2/hour"
    cold, gone, other = api(make_user()), api(leaver := make_user()), make_blog()
    gone.send(like(gone, blog, "GET"))
    leaver.delete()
    forged = api(Authorization=warm.headers["Authorization"][:-4] + "AAAA")
    calls = [(forged, blog), (cold, blog), (gone, blog), (warm, other), (cold, 0), (api(), blog)]
    answers = front.together([*(like(*call) for call in calls), like(warm, blog, "DELETE")])
    assert [each.status_code for each in answers] == [401, 200, 401, 200, 404, 401, 429]
    assert answers[0].headers["WWW-Authenticate"] == "Bearer"
    assert int(answers[-1].headers["Retry-After"]) > 0


def test_a_fault_of_ours_fails_only_its_request(api, front, warm, make_blog, blog):
    cursed, attempt = make_blog(), writing.attempt

    def attempt_or_fail(writes, fills):
        assert all(write.outcome.id != str(cursed.pk) for write in writes)
        attempt(writes, fills)

    with patch.object(writing, "attempt", attempt_or_fail):
        answers = front.together([like(warm, cursed), like(warm, blog, "DELETE")])
    assert [each.status_code for each in answers] == [500, 200]


def test_writes_to_one_pair_keep_their_order_though_the_first_is_cold(api, front, alice, blog):
    client = api(alice)
    with stalled(stored, "likes_of") as entered:
        first = front.start(front.send(like(client, blog)))
        assert entered.wait(60)
        second = front.start(front.send(like(client, blog, "DELETE")))
    assert [each.result(60).json()["changed"] for each in (first, second)] == [True, True]
    sync()
    assert_settled(blog)


def test_a_made_up_key_cannot_put_a_user_in_line(api, front, blog):
    keys = [service_keys.create("shop")[0], "tsk_" + "a" * 43]
    real, forged = [api(Authorization=f"Bearer {key}", **{"Thumbs-User": "u1"}) for key in keys]
    assert real.send(like(real, blog)).json()["changed"]
    with stalled(sql, "run") as entered:
        held = front.start(front.send(like(forged, blog)))
        assert entered.wait(60)
        assert front.start(front.send(like(real, blog, "DELETE"))).result(30).json()["changed"]
    assert held.result(60).status_code == 401


@pytest.mark.parametrize(("bound", "value"), [("ROOM", 0), ("DEADLINE", 0)])
def test_the_line_for_one_pair_is_bounded(api, front, alice, blog, monkeypatch, bound, value):
    monkeypatch.setattr(merging, bound, value)
    client = api(alice)
    answers = front.together([like(client, blog), like(client, blog, "DELETE")])
    assert [each.status_code for each in answers] == [200, 503]


def test_a_user_who_cannot_be_stored_fails_alone(api, front, redis, blog):
    key = service_keys.create("shop")[0]
    external.create(["known"])
    redis.flushall()
    clients = [api(Authorization=f"Bearer {key}", **{"Thumbs-User": u}) for u in ("new", "known")]
    with patch.object(queries, "add_external_users", side_effect=OperationalError):
        answers = front.together([like(client, blog) for client in clients])
    assert [each.status_code for each in answers] == [503, 200]


def test_a_new_process_has_asked_the_database_before_its_first_like(front, warm, blog, settings):
    settings.THUMBS_ACCEPT_LOSS = False
    with patch.object(durability, "risks", return_value=[]) as risks:
        merging.prepare()
        assert risks.call_count == 1
        assert warm.send(like(warm, blog, "DELETE")).json()["changed"]
        assert risks.call_count == 1


def test_long_made_up_headers_are_not_kept(api, blog):
    client = api(Authorization="Bearer tsk_" + "a" * 43)

    def kept_after(calls):
        for n in calls:
            headers = {"Thumbs-User": str(n) * 100_000}
            assert client.get(f"/thumbs/blog/{blog.pk}", headers=headers).status_code == 401
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    kept_after([0])
    tracemalloc.start()
    try:
        assert kept_after(range(10, 60)) < 3_000_000
    finally:
        tracemalloc.stop()


def test_a_slow_database_holds_up_no_warm_request(api, front, warm, make_user, blog):
    clients = [api(make_user()) for _ in range(30)]
    with stalled(sql, "run") as entered:
        cold = [
            front.start(front.send(request))
            for client in clients
            for request in (like(client, blog, "GET"), client.build_request("GET", "/users/me"))
        ]
        assert entered.wait(60)
        assert warm.send(like(warm, blog, "DELETE")).json()["changed"]
        assert warm.send(like(warm, blog, "GET")).json()["live"]
        assert not any(each.done() for each in cold)
    assert {each.result(60).status_code for each in cold} == {200}


def test_logins_hold_up_neither_likes_nor_pages(api, front, warm, blog):
    login = api().build_request("POST", "/tokens", json={"username": "a", "password": "b"})
    with stalled(auth, "authenticate") as entered:
        logins = [front.start(front.send(login)) for _ in range(20)]
        assert entered.wait(60)
        assert warm.send(like(warm, blog, "DELETE")).json()["changed"]
        assert warm.get("/blogs").status_code == 200
    assert {each.result(60).status_code for each in logins} == {401}


def test_every_page_that_hashes_a_password_is_a_login():
    def name_the_thread(environ, start_response):
        start_response("200 OK", [])
        return [threading.current_thread().name.encode()]

    async def threads():
        lanes = pools.Pools(name_the_thread)
        calls = [lanes.answer({"PATH_INFO": path, "REQUEST_METHOD": "POST"}) for path in paths]
        return {answer.body for answer in await asyncio.gather(*calls)}

    pages = ("sign-in", "sign-up", "change-email", "change-password", "new-password")
    paths = [
        *(reverse(f"pages:{name}") for name in pages),
        *(reverse(f"admin:{name}") for name in ("login", "password_change", "users_user_add")),
        reverse("admin:auth_user_password_change", args=[7]),
    ]
    assert asyncio.run(threads()) == {b"logins"}


@pytest.mark.parametrize(("room", "deadline"), [(1, 60), (60, 0.05)])
def test_a_full_or_slow_queue_refuses_its_own_kind(api, warm, blog, monkeypatch, room, deadline):
    monkeypatch.setattr(pools, "LOGINS", (1, room, deadline))
    front = RunningFront()
    login = api().build_request("POST", "/tokens", json={"username": "a", "password": "b"})
    with stalled(auth, "authenticate") as entered:
        first = front.start(front.send(login))
        assert entered.wait(60)
        _, last = [front.start(front.send(login)) for _ in range(2)]
        refusal = last.result(60)
        assert (refusal.status_code, refusal.json()["code"]) == (503, "overloaded")
        assert refusal.headers["Retry-After"] == "1"
        assert front.together([like(warm, blog)])[0].status_code == 200
    assert first.result(60).status_code == 401


def test_cold_reads_past_their_bound_are_refused_and_first_likes_are_not(
    api, make_user, blog, monkeypatch
):
    monkeypatch.setattr(merging, "ROOM", 3)
    clients = [api(make_user()) for _ in range(6)]
    reads = [like(client, blog, "GET") for client in clients[1:]]
    answers = RunningFront().together([*reads, like(clients[0], blog)])
    assert [each.status_code for each in answers] == [200, 200, 200, 503, 503, 200]


def test_a_body_that_never_comes_is_408_and_takes_no_thread(api, front, warm, blog, monkeypatch):
    async def nothing():
        yield b"{"
        await asyncio.Event().wait()

    def upload():
        return front.send(httpx.Request("POST", "http://localhost/api/v1/blogs", content=nothing()))

    stalled_uploads = [front.start(upload()) for _ in range(30)]
    assert warm.send(like(warm, blog, "DELETE")).json()["changed"]
    assert warm.get("/blogs").status_code == warm.get("http://localhost/healthz").status_code == 200
    assert all(each.cancel() for each in stalled_uploads)
    monkeypatch.setattr(requests, "BODY_SECONDS", 0.01)
    assert front.start(upload()).result(60).json()["code"] == "request_timeout"


def test_stalled_bodies_make_room_for_new_ones(front, warm, blog, monkeypatch):
    monkeypatch.setattr(requests, "BYTES_UNDER_WAY", 3000)
    monkeypatch.setattr(requests, "BODY_SECONDS", 600)
    stalling = Event()

    async def body(*, stalls):
        yield b" " * 2000
        if stalls:
            stalling.set()
            await asyncio.Event().wait()
        yield b'{"id": %d, "liked": false}' % blog.pk

    def upload(**options):
        headers = {"Content-Type": "application/json"}
        request = warm.build_request(
            "PUT", "/thumbs/blog", content=body(**options), headers=headers
        )
        return front.start(front.send(request))

    oldest = upload(stalls=True)
    assert stalling.wait(60)
    assert upload(stalls=False).result(60).json()["changed"]
    assert oldest.result(60).status_code == 408


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": "Bearer 1." + "a" * 43},
        {"Authorization": "Bearer tsk_" + "a" * 43, "Thumbs-User": "u1"},
        {"Cookie": f"sessionid=gone; csrftoken={'a' * 32}", "X-CSRFToken": "a" * 32},
    ],
)
def test_a_bad_credential_is_refused_in_the_callers_language(api, blog, headers):
    answer = api(**headers, **{"Accept-Language": "zh-CN"}).put(f"/thumbs/blog/{blog.pk}")
    assert answer.status_code == 401
    assert not answer.json()["detail"].isascii()


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_413(front, settings, chunked):
    async def chunks():
        while True:
            yield b"x" * 100_000

    content = chunks() if chunked else b"x" * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    request = httpx.Request("POST", "http://localhost/api/v1/blogs", content=content)
    assert front.together([request])[0].json()["code"] == "body_too_large"


def test_a_browser_gets_cors_headers_and_its_language(api, alice, blog, settings):
    settings.CORS_ALLOWED_ORIGINS = [origin := "https://shop.example"]
    client = api(alice, Origin=origin, **{"Accept-Language": "zh-CN"})
    asked = {"Access-Control-Request-Method": "PUT"}
    preflight = client.options("/thumbs/blog", headers=asked)
    assert "authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert int(preflight.headers["Access-Control-Max-Age"]) > 0
    liked = client.put("/thumbs/blog", json={"id": blog.pk, "liked": True})
    missing = client.put("/thumbs/blog/0")
    assert liked.json()["changed"]
    assert not missing.json()["detail"].isascii()
    for answer in (preflight, liked, missing):
        assert answer.headers["Access-Control-Allow-Origin"] == origin
    assert liked.headers["Cache-Control"] == missing.headers["Cache-Control"] == "no-store"
    stranger = client.get(f"/thumbs/blog/{blog.pk}", headers={"Origin": "https://other.example"})
    assert "Access-Control-Allow-Origin" not in stranger.headers


@pytest.mark.parametrize("end", ["logout", "password", "deactivation", "expiry"])
def test_a_session_likes_with_its_csrf_token_until_it_ends(api, client, alice, blog, end):
    client.force_login(alice)
    cookie = f"sessionid={client.session.session_key}; csrftoken={'a' * 32}"
    browser, url = api(Cookie=cookie), f"/thumbs/blog/{blog.pk}"
    assert browser.put(url).status_code == 403
    browser.headers["X-CSRFToken"] = "a" * 32
    assert browser.put(url, headers={"Origin": "https://other.example"}).status_code == 403
    assert browser.put(url).json()["changed"]
    assert browser.get(url).json()["liked"]
    if end == "logout":
        client.logout()
    elif end == "expiry":
        (session := client.session).set_expiry(-1)
        session.save()
    else:
        vars(alice).update({"password": "!"} if end == "password" else {"is_active": False})
        alice.save()
    assert browser.delete(url).json()["code"] == "not_authenticated"
    assert not browser.get(url).json()["liked"]


def test_merged_sessions_each_act_for_their_own_user(front, api, client, alice, bob, blog):
    keys = []
    for user in (alice, bob):
        client.cookies.clear()
        client.force_login(user)
        keys.append(client.session.session_key)
    api(bob).put(f"/thumbs/blog/{blog.pk}")
    made_up = [
        keys[1].upper(),
        f'"{keys[1]} "',
        keys[1] + "a" * 300,
        r'"\000"',
        r'"\377"',
        "a" * 32,
    ]
    url = f"http://localhost/api/v1/thumbs/blog/{blog.pk}"
    answers = front.together(
        [httpx.Request("GET", url, headers={"Cookie": f"sessionid={k}"}) for k in keys + made_up]
    )
    assert [each.json()["liked"] for each in answers] == [False, True] + [False] * len(made_up)


def test_a_header_with_underscores_cannot_pass_for_the_proxys(api, alice, blog, settings):
    settings.THUMBS_NUM_PROXIES, settings.THUMBS_IP_RATE = 1, "1/hour"
    client = api(alice, **{"X-Forwarded-For": "192.0.2.1"})
    answers = [
        client.put(f"/thumbs/blog/{blog.pk}", headers={"X_Forwarded_For": f"192.0.2.{n}"})
        for n in (2, 3)
    ]
    assert [each.status_code for each in answers] == [200, 429]


def test_a_real_server_likes_beside_uploads_that_stall(warm, blog, child_env, tmp_path):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env) as web:
        uploads = [socket.create_connection(("127.0.0.1", web.port), 10) for _ in range(30)]
        for upload in uploads:
            upload.sendall(b"POST /api/v1/tokens HTTP/1.1\r\nHost: localhost\r\n")
            upload.sendall(b"Content-Type: application/json\r\nContent-Length: 50\r\n\r\n")
        url = f"{web.url}/api/v1/thumbs/blog/{blog.pk}"
        assert httpx.delete(url, headers=warm.headers, timeout=10).json()["changed"]
        for upload in uploads:
            upload.close()
