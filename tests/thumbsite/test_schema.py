"""The API keeps to its own OpenAPI document. SCHEMA_EXAMPLES and SCHEMA_SEED widen the search."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import httpx
import pytest
from django.core.management import call_command

from blogs.models import Comment
from thumbs import services
from thumbs.signals import Event
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from users import service_keys, tokens

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
# Left to chance, nearly every request would name a type and an item that do not exist.
CONFIG = """
[dictionaries.types]
values = ["blog", "comment", "bookmark", "video"]
[dictionaries.ids]
values = ["{id}"]
[parameters]
"path.type" = {{ dictionary = "types", probability = 0.8 }}
"path.id" = {{ dictionary = "ids", probability = 0.7 }}
"""
# These would end the caller's token, and leave only 401 to see.
SIGNING_OUT = ("DELETE /api/v1/tokens/current", "DELETE /api/v1/users/me")


@pytest.fixture
def web(child_env, tmp_path):
    limits = dict.fromkeys(["THUMBS_USER_RATE", "THUMBS_IP_RATE"], "off")
    env = {**child_env, **limits, "THUMBS_EXTERNAL_TYPES": "video"}
    with Web(tmp_path, port=free_port(), workers=1, env=env) as server:
        yield server


@pytest.mark.parametrize("caller", ["anonymous", "user", "service"])
def test_every_answer_is_documented(caller, web, alice, blog, tmp_path):
    Comment.objects.create(pk=blog.pk, blog=blog, author=alice, content="A comment")
    services.like(alice, "blog", blog.pk)
    secret = {"user": tokens.issue(alice)[0], "service": service_keys.create("host")[0]}.get(caller)
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(id=blog.pk))
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{web.url}/api/v1/schema"),
        f"--checks={','.join(CHECKS)}",
        "--phases=fuzzing",
        f"--max-examples={os.environ.get('SCHEMA_EXAMPLES', '8')}",
        f"--seed={os.environ.get('SCHEMA_SEED', '1')}",
        "--suppress-health-check=all",
        "--generation-database=none",
        "--generation-with-security-parameters=false",
        *([f"--header=Authorization: Bearer {secret}"] if secret else []),
        *(f"--exclude-name={name}" for name in SIGNING_OUT if caller == "user"),
    ]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert result.returncode == 0, result.stdout + result.stderr + web.log.read_text()
    assert re.search(r"[1-9]\d+ generated", result.stdout), result.stdout


def test_the_schema_is_valid_and_generates_without_warnings(tmp_path):
    schema = tmp_path / "schema.yaml"
    call_command("spectacular", "--validate", "--fail-on-warn", f"--file={schema}")

    assert "/api/v1/thumbs/{type}/{id}:" in schema.read_text()


def test_the_docs_page_loads_only_local_assets(web):
    with httpx.Client(base_url=web.url, trust_env=False) as client:
        page = client.get("/api/v1/docs").raise_for_status().text
        assets = re.findall(r'(?:src|href)="([^"]+)"', page)

        assert assets
        assert not re.search(r"https?://", page)
        for asset in assets:
            assert re.match(r"/\w", asset)
            assert client.get(asset).status_code == 200


def test_the_document_has_what_a_generated_client_needs(api):
    document = api().get("/schema?format=json").json()
    schemas = document["components"]["schemas"]

    def parameters(path):
        return {
            each["name"]: each["schema"]
            for each in document["paths"][path]["get"].get("parameters", ())
        }

    states = parameters("/api/v1/thumbs/{type}")
    assert [states[name]["type"] for name in ("ids", "id", "Thumbs-User")] == [
        "array",
        "array",
        "string",
    ]
    assert "Thumbs-User" not in parameters("/api/v1/users/me")
    assert parameters("/api/v1/rankings/{type}")["period"]["$ref"].endswith("/RankingPeriod")
    assert "week" in schemas["RankingPeriod"]["enum"]
    assert "post" in document["webhooks"]["events"]
    assert schemas["Event"]["properties"].keys() >= {each.name for each in fields(Event)}
