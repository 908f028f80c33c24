import os
import signal
import socket
from contextlib import ExitStack

import httpx
import pytest

from thumbsite.dev.app import MANAGE, Web
from thumbsite.dev.process import Process, free_port
from thumbsite.dev.servers import Redis
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def refusal(tmp_path):
    """Run a command that must stop by itself, and return what it said."""

    def run(env, *arguments):
        with Process("refused", tmp_path, [*MANAGE, *arguments], env=env) as command:
            wait_for(lambda: not command.running)
        output = command.log.read_text()
        assert "Traceback" not in output
        return output

    return run


def test_refuses_to_start_without_a_secret_key(refusal):
    assert "Set SECRET_KEY" in refusal({**os.environ, "SECRET_KEY": ""}, "serve")


@pytest.mark.with_redis
def test_refuses_a_redis_that_can_evict_unsynced_likes(refusal, child_env, tmp_path):
    with Redis(tmp_path, options={"maxmemory-policy": "allkeys-lru"}) as redis:
        env = {**child_env, "REDIS_URL": redis.url, "THUMBS_ACCEPT_LOSS": "false"}
        assert "allkeys-lru" in refusal(env, "serve", f"--port={free_port()}")


@pytest.mark.parametrize("argument", ["--port=0", "--port=70000", "--workers=0", "--host=a b"])
def test_names_a_bad_argument(refusal, argument):
    assert argument.split("=")[0] in refusal(os.environ, "serve", argument)


@pytest.mark.parametrize("command", ["serve", "migrate"])
def test_commands_say_what_to_do_when_no_server_is_configured(refusal, command):
    env = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
    assert "set DATABASE_URL and REDIS_URL" in refusal(env | {"THUMBS_CACHE": "thumbs"}, command)


@pytest.mark.parametrize("command", [["seed_demo"], ["create_service_key", "shop"]])
def test_commands_say_that_mysql_is_down(refusal, child_env, tmp_path, command):
    env = {**child_env, "DATABASE_URL": f"mysql://localhost/none?unix_socket={tmp_path}/none"}
    assert "MySQL is unavailable" in refusal(env, *command)


@pytest.mark.parametrize("secret", ["$HOME", r"a\$b$"])
def test_a_setting_is_taken_literally(refusal, child_env, secret):
    code = "from django.conf import settings; print(settings.JWT_SECRET)"
    assert refusal({**child_env, "JWT_SECRET": secret}, "shell", "-v0", "-c", code) == f"{secret}\n"


def test_starts_while_both_stores_are_down(tmp_path):
    env = {
        **os.environ,
        "DATABASE_URL": f"mysql://root@localhost/thumbsite?unix_socket={tmp_path}/absent",
        "REDIS_URL": f"unix://{tmp_path}/absent",
    }
    with Web(tmp_path, port=free_port(), workers=1, env=env) as web:
        assert httpx.get(f"{web.url}/static/admin/css/base.css").status_code == 200


@pytest.mark.database("sqlite")
def test_serves_from_sqlite(child_env, tmp_path, blog):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env) as web:
        assert httpx.get(f"{web.url}/api/v1/thumbs/blog/{blog.pk}").json()["count"] == 0


def test_refuses_to_share_a_port_with_another_server(refusal, child_env, tmp_path):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env) as web:
        assert f"port {web.port}" in refusal(child_env, "serve", f"--port={web.port}")


def test_idle_connections_do_not_starve_a_new_one(child_env, tmp_path):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env) as web, ExitStack() as stack:
        for _ in range(200):
            idle = stack.enter_context(socket.create_connection(("127.0.0.1", web.port), 10))
            idle.sendall(b"HEAD /static/admin/css/base.css HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert idle.recv(4096).startswith(b"HTTP/1.1 200")
        assert web.is_ready()


def test_comes_back_on_its_port_after_only_its_main_process_is_killed(child_env, tmp_path):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env) as web:
        os.kill(web.pid, signal.SIGKILL)
        wait_for(lambda: not web.running)
        web.start()
        assert web.running
        web.stop()
        assert not web.is_ready()
