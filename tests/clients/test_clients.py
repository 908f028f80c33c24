"""Clients generated from a running server's OpenAPI document call each operation, unedited."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.deploy.files import program
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from users import service_keys

pytestmark = pytest.mark.clients

SETTINGS = {
    "FORCE_SCRIPT_NAME": "/likes",
    "THUMBS_EXTERNAL_TYPES": "video,post",
    "THUMBS_REACTIONS": "post=like|love",
    "THUMBS_GUEST_TYPES": "video",
    "THUMBS_VIEW_TYPES": "video",
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent, tmp_path / "client")


@pytest.fixture
def document(child_env, tmp_path, folder):
    with Web(tmp_path, port=free_port(), workers=1, env=child_env | SETTINGS) as web:
        answer = httpx.get(f"{web.url}/likes/api/v1/schema?format=json").raise_for_status()
        (folder / "openapi.json").write_text(answer.text)
        yield answer.json() | {"base": web.url + answer.json()["servers"][0]["url"]}


@pytest.fixture
def run(folder, document):
    env = os.environ | {"BASE": document["base"], "KEY": service_keys.create("host")[0]}
    env["PATH"] = os.pathsep.join(
        [f"{folder}/venv/bin", f"{folder}/node_modules/.bin", env["PATH"]]
    )

    def call(*command):
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return call


def operations(document):
    return {
        f"{method.upper()} {path}": operation["operationId"]
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def test_python(run, document):
    run(sys.executable, "-m", "venv", "venv")
    run("pip", "install", "--quiet", "-r", "requirements.txt")
    options = ["--path=openapi.json", "--meta=none", "--output-path=generated", "--fail-on-warning"]
    run("openapi-python-client", "generate", *options)
    called = json.loads(run("python", "use.py").stdout)
    assert set(called) == set(operations(document).values())


def test_typescript(run, document):
    run(program("npm"), "ci", "--no-audit", "--ignore-scripts")
    assert run("openapi-typescript", "openapi.json", "--output=generated.d.ts").stderr == ""
    run("tsc", "--strict", "--target", "es2022", "--module", "nodenext", "use.ts")
    called = json.loads(run("node", "use.js").stdout)
    assert set(called) == set(operations(document))
