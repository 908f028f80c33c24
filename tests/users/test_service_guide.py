"""Runs the examples of docs/service.md, in order, against `thumbsite serve`."""

import json
import re
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.likes import stored_count, sync
from thumbsite.dev.waiting import wait_for
from users.models import User

GUIDE = Path(__file__).parents[2] / "docs" / "service.md"
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", GUIDE.read_text(), re.MULTILINE | re.DOTALL)
PRELUDE = r"""
thumbsite() { python -m thumbsite "$@"; }
curl() { command curl -sS --noproxy "*" --fail-with-body -w "\n" "$@"; }
"""


def blocks(language):
    return [text for each, text in BLOCKS if each == language]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def env(child_env):
    return {
        **child_env,
        **dict(line.split("=") for line in blocks("ini")[0].splitlines()),
        "JWT_SECRET": secrets.token_hex(32),
        "PATH": f"{Path(sys.executable).parent}:{child_env['PATH']}",
    }


@pytest.fixture
def port(env):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "thumbsite", "serve", "--port", str(port), "--workers", "1"]
    with subprocess.Popen(command, env=env) as server:
        try:
            wait_for(lambda: listens(port))
            yield port
        finally:
            server.terminate()


def test_the_examples_give_the_answers_shown(env, port):
    def run(*command, **more):
        return subprocess.check_output(command, env={**env, **more}, text=True, timeout=60)

    token = run("python", "-c", *blocks("python")).strip()
    script = "".join(blocks("sh")).replace("localhost:8000", f"127.0.0.1:{port}")
    answers = run("bash", "-ec", PRELUDE + script, JWT=token).split()

    assert [json.loads(each) for each in answers] == [json.loads(each) for each in blocks("json")]
    sync()
    assert sorted(User.objects.values_list("external_id", flat=True)) == ["44", "u42"]
    assert (stored_count("intro", "video"), stored_count("7", "product")) == (0, 0)
