"""JSON logs carry a request id, and no secret."""

import json
import logging

import httpx
from django.test import RequestFactory

from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from thumbsite.logs import JsonFormatter

PASSWORD = "correct-horse-battery"


def test_a_real_server_logs_each_request_and_no_secret(tmp_path, child_env):
    env = {**child_env, "LOG_FORMAT": "json", "LOG_LEVEL": "debug"}
    with (
        Web(tmp_path, port=free_port(), workers=1, env=env) as web,
        httpx.Client(base_url=f"{web.url}/api/v1") as client,
    ):
        login = {"username": "bob", "password": PASSWORD}
        client.post("/users", json=login).raise_for_status()
        token = client.post("/tokens", json=login).raise_for_status().json()["token"]
        client.post("/tokens", json={**login, "password": f"{PASSWORD}!"})
        headers = {"Authorization": f"Bearer {token}", "X-Request-ID": "edge-1"}
        answer = client.get("/users/me", params={"token": token}, headers=headers)
        client.get(f"{web.url}/admin/", params={"token": token}, headers={"Host": "a.invalid"})
        client.get("/thumbs/blog/%2F绿", headers={"X-Request-ID": "edge-2"})
        odd = [
            client.get("/nothing", headers={"X-Request-ID": offered}).headers["X-Request-ID"]
            for offered in ("", 'a "b"', "x" * 129)
        ]

    text = web.log.read_text()
    assert token not in text
    assert PASSWORD not in text
    lines = [json.loads(line) for line in text.splitlines()]
    by_id = {line.get("request_id"): line for line in lines}
    assert answer.headers["X-Request-ID"] == "edge-1"
    access = by_id["edge-1"]
    assert (access["method"], access["path"], access["status"]) == ("GET", "/api/v1/users/me", 200)
    assert by_id["edge-2"]["path"] == "/api/v1/thumbs/blog/%2F%E7%BB%BF"
    assert [(len(made), by_id[made]["status"]) for made in odd] == [(32, 404)] * 3
    (refusal,) = (line for line in lines if line["logger"].endswith("DisallowedHost"))
    assert by_id[refusal["request_id"]]["status"] == 400


def test_the_request_that_django_attaches_is_left_out():
    request = RequestFactory().get("/", {"password": PASSWORD})
    record = logging.makeLogRecord({"msg": "两\nlines", "request": request, "status_code": 500})
    line = JsonFormatter().format(record)
    assert PASSWORD not in line
    assert "\n" not in line
    assert json.loads(line)["message"] == "两\nlines"
