import json
import os
import subprocess

import pytest
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection

from tests.scale_out.stores import use
from thumbs.checks import check_broker, check_cache
from thumbs.redis.client import cluster
from thumbs.redis.client.connection import transport
from thumbsite.dev.app import MANAGE
from thumbsite.redis_settings import from_url

CLUSTER = "redis+cluster://:secret@127.0.0.1:7000,127.0.0.2:7001"
SENTINEL = "redis+sentinel://:p%40ss@127.0.0.1:26379,127.0.0.2:26380/Likes/3?sentinel_password=s"


def manage(*args, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("THUMBS_", "CELERY_"))}
    env = inherited | variables
    return subprocess.run([*MANAGE, *args], env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("url", "defaults"),
    [("redis://127.0.0.1/1", (1, 0)), (CLUSTER, (12, 1)), (SENTINEL, (1, 1))],
)
def test_the_url_chooses_the_shards_and_the_wait(settings, url, defaults):
    use(settings, url)

    assert defaults == (settings.THUMBS_SHARDS, settings.THUMBS_MIN_REPLICAS)
    assert isinstance(transport(), cluster.Cluster) is (url == CLUSTER)
    assert check_cache() == []


def test_variables_replace_what_the_url_implies():
    names = "THUMBS_SHARDS", "THUMBS_MIN_REPLICAS", "CELERY_BROKER_URL"
    code = (
        "import json; from django.conf import settings; "
        f"print(json.dumps([getattr(settings, name) for name in {names}]))"
    )
    given = dict(zip(names, ("2", "0", "memory://"), strict=True))

    result = manage("shell", "-v0", "-c", code, REDIS_URL=SENTINEL, **given)

    assert json.loads(result.stdout) == [2, 0, "memory://"]


def test_a_sentinel_url_names_the_broker_too():
    derived = from_url(SENTINEL)
    broker = Connection(derived.broker_url)

    assert (broker.password, broker.virtual_host, len(broker.alt)) == ("p@ss", "3", 2)
    assert derived.broker_options["master_name"] == "Likes"
    assert derived.broker_options["sentinel_kwargs"]["password"] == "s"


def test_a_cluster_url_takes_ipv6_addresses():
    options = from_url("rediss+cluster://[::1]:7000,localhost:7001").cache["OPTIONS"]

    assert options["STARTUP_NODES"] == [("::1", 7000), ("localhost", 7001)]


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:6379",
        "redis+cluster://:secret@localhost",
        "redis+cluster://:secret@localhost:7000/2",
        "redis+sentinel://:secret@localhost:26379",
        "redis+sentinel://:secret@localhost:26379/likes/x",
    ],
)
def test_a_bad_url_is_named_without_its_password(url):
    with pytest.raises(ImproperlyConfigured, match="REDIS_URL must look like") as raised:
        from_url(url)

    assert "secret" not in str(raised.value)


def test_a_cluster_needs_a_separate_broker():
    result = manage("check", REDIS_URL=CLUSTER)

    assert result.returncode == 1
    assert "thumbs.E024" in result.stderr


@pytest.mark.parametrize(
    ("broker", "errors"),
    [("redis://:secret@127.0.0.2:7001/0", 1), ("redis://127.0.0.2:6379/0", 0), ("amqp://mq//", 0)],
)
def test_no_node_of_the_cluster_may_be_the_broker(settings, broker, errors):
    use(settings, CLUSTER, CELERY_BROKER_URL=broker)

    assert len(check_broker()) == errors
