"""What `docker compose config` makes of the Compose files. Nothing here needs a Docker engine."""

import json
import os
import shutil
import subprocess

import pytest

from tests.deploy.files import DEPLOY

SECRETS = ["SECRET_KEY", "MYSQL_PASSWORD", "REDIS_PASSWORD", "METRICS_TOKEN", "GRAFANA_PASSWORD"]


@pytest.fixture(scope="module")
def config():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and run([*command, "version"]).returncode == 0:
            break
    else:
        pytest.skip("Docker Compose is not on PATH.")

    def read(*files, secrets=SECRETS):
        env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        env |= {name: f"the-{name}" for name in secrets}
        options = [f"--env-file={os.devnull}", *(f"--file={f}" for f in ("compose.yaml", *files))]
        return run([*command, *options, "config", "--format=json"], env=env, cwd=DEPLOY)

    return read


def run(command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def services(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def published(services):
    return {
        (name, port.get("host_ip"), port["published"])
        for name, service in services.items()
        for port in service.get("ports", [])
    }


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(config, missing):
    result = config(secrets=set(SECRETS) - {missing})
    assert result.returncode
    assert missing in result.stderr


def test_only_https_is_published_beyond_the_machine(config):
    local = {("gateway", "127.0.0.1", "8080"), ("grafana", "127.0.0.1", "3000")}
    assert published(services(config())) == local
    with_tls = services(config("compose.tls.yaml"))
    assert published(with_tls) == {*local, ("gateway", None, "443")}
    assert with_tls["web"]["environment"]["HTTPS"] == "true"


def test_published_ports_reach_the_gateway_over_ipv6_and_web_is_reached_over_ipv4(config):
    found = json.loads(config("compose.tls.yaml").stdout)
    networks = found["networks"]
    gateway, web = (found["services"][name]["networks"] for name in ("gateway", "web"))
    (routed,) = (networks[name] for name in gateway if not networks[name].get("internal"))
    assert routed["enable_ipv6"]
    assert not any(networks[name].get("enable_ipv6") for name in web)  # It listens on IPv4 alone.


def test_the_application_waits_for_its_migrations(config):
    found = services(config())
    for name in ("web", "worker", "beat"):
        assert found[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    assert set(found["migrate"]["depends_on"]) == {"mysql", "redis"}


def test_redis_neither_loses_nor_evicts_a_like(config):
    command = " ".join(services(config())["redis"]["command"])
    assert "--appendonly yes --appendfsync always" in command
    assert "--maxmemory-policy volatile-lru" in command


def test_every_mounted_file_exists(config):
    mounts = [each for one in services(config()).values() for each in one.get("volumes", [])]
    sources = [DEPLOY / mount["source"] for mount in mounts if mount["type"] == "bind"]
    assert sources
    assert [source for source in sources if not source.exists()] == []
