"""A pytest plugin that gives each run its own database and Redis, in a temporary folder."""

import os
import secrets
import signal
import tempfile
from contextlib import ExitStack
from functools import partialmethod
from pathlib import Path

import pytest
from django.conf import settings
from redis import RedisCluster

from thumbsite.dev.databases import DATABASES, Database
from thumbsite.dev.process import StartError
from thumbsite.dev.servers import Redis
from thumbsite.dev.topologies import Cluster

DATABASE = pytest.StashKey[Database]()
REDIS = pytest.StashKey[Redis]()
CLUSTER = pytest.StashKey[Cluster]()
CLEANUP = pytest.StashKey[ExitStack]()
WITH_REDIS = {  # Whole folders and modules, as if marked `with_redis`.
    *("deploy", "faults", "scale_out", "stores", "upgrade"),
    *("test_beat", "test_benchmarks", "test_dev", "test_front", "test_packaging"),
}
ON_CLUSTER = {"thumbs", "users", "blogs"}  # The other folders start or stop servers of their own.


class SQLite:
    """Stands where a server would. Its databases are files."""

    title = "SQLite"

    def __init__(self, folder, **_):
        self.folder, self.url = folder, f"sqlite:///{folder}/thumbsite"

    def url_of(self, database):
        return f"sqlite:///{self.folder / database}"

    def __enter__(self):
        self.folder.mkdir()

    def __exit__(self, *_):
        pass


KINDS = {**DATABASES, "sqlite": SQLite}


def pytest_addoption(parser):
    parser.addoption("--database", choices=KINDS, default="mysql", help="default: mysql")
    parser.addoption("--direct", action="store_true", help="run in direct mode, with no Redis")
    parser.addoption(
        "--cluster", action="store_true", help="keep the likes in a Redis Cluster of 3 primaries"
    )
    parser.addoption(
        "--scale-out",
        action="store_true",
        help="also run the slow failover, broker and benchmark tests",
    )
    parser.addoption("--firefox", action="store_true", help="run the browser tests in Firefox")
    parser.addoption(
        "--accessibility", action="store_true", help="also check every page with axe-core"
    )
    parser.addoption("--clients", action="store_true", help="also generate and use API clients")


def pytest_configure(config):
    config.addinivalue_line("markers", "scale_out: runs only with --scale-out")
    config.addinivalue_line("markers", "on_both_servers: `api` is WSGI, and then ASGI")
    config.addinivalue_line("markers", "database(*names): runs only on these databases")
    config.addinivalue_line("markers", "with_redis: does not run with --direct")
    config.addinivalue_line("markers", "one_node: does not run with --cluster")
    config.addinivalue_line("markers", "chromium_only: does not run with --firefox")
    config.addinivalue_line("markers", "accessibility: runs only with --accessibility")
    config.addinivalue_line("markers", "clients: runs only with --clients")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("scale_out") and not config.option.scale_out:
            item.add_marker(pytest.mark.skip(reason="needs --scale-out"))
        if (
            only := item.get_closest_marker("database")
        ) and config.option.database not in only.args:
            item.add_marker(pytest.mark.skip(reason=f"is about {' or '.join(only.args)}"))
        if config.option.direct and (
            item.get_closest_marker("with_redis")
            or WITH_REDIS & {item.path.parent.name, item.path.stem}
        ):
            item.add_marker(pytest.mark.skip(reason="is about Redis or the sync"))
        if config.option.cluster and (
            item.get_closest_marker("one_node") or item.path.parent.name not in ON_CLUSTER
        ):
            item.add_marker(pytest.mark.skip(reason="is about a single Redis"))
        if item.get_closest_marker("chromium_only") and config.option.firefox:
            item.add_marker(pytest.mark.skip(reason="needs Chromium"))
        if item.get_closest_marker("accessibility") and not config.option.accessibility:
            item.add_marker(pytest.mark.skip(reason="needs --accessibility"))
        if item.get_closest_marker("clients") and not config.option.clients:
            item.add_marker(pytest.mark.skip(reason="needs --clients"))


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config):
    """Point the environment at the private servers before pytest-django loads the settings."""
    cleanup = early_config.stash[CLEANUP] = ExitStack()
    early_config.add_cleanup(cleanup.close)
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="thumbsite-test-")))
    try:
        kind = early_config.known_args_namespace.database
        database = early_config.stash[DATABASE] = KINDS[kind](folder / kind, durable=False)
        redis = early_config.stash[REDIS] = Redis(folder / "redis", durable=False)
    except StartError as error:
        raise pytest.UsageError(str(error)) from error
    for name in list(os.environ):
        if name.startswith(("CELERY_", "PG", "THUMBS_", "EMAIL_")):
            del os.environ[name]
    os.environ.update(
        DATABASE_URL=database.url,
        REDIS_URL=redis.url,
        THUMBS_ACCEPT_LOSS="true",  # These servers save nothing, which is quicker.
        BLOG_REACTIONS="",  # The tests use `blog` as their plain type.
        SECRET_KEY=secrets.token_urlsafe(50),
        THUMBSITE_HOME=str(folder / "home"),
    )
    if early_config.known_args_namespace.direct:
        os.environ["THUMBS_CACHE"] = "none"
    if early_config.known_args_namespace.cluster:
        cluster = early_config.stash[CLUSTER] = Cluster(folder / "cluster", durable=False)
        os.environ.update(
            REDIS_URL=cluster.url,
            THUMBS_MIN_REPLICAS="0",
            CELERY_BROKER_URL=f"redis+socket://{redis.socket}",
        )
    return (yield)


def pytest_sessionstart(session):
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.MD5PasswordHasher",  # Fast, and so only for tests.
        *settings.PASSWORD_HASHERS,
    ]
    only_hands_out = session.config.option.numprocesses  # Each process of `-n` has its own servers.
    if not session.config.option.collectonly and not only_hands_out:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up after `timeout` too.
        stash = session.config.stash
        stash[CLEANUP].enter_context(stash[DATABASE])
        stash[CLEANUP].enter_context(stash[REDIS])
        if CLUSTER in stash:
            stash[CLEANUP].enter_context(stash[CLUSTER])
            # So that the `redis` fixture's KEYS sees every node, and not just one.
            RedisCluster.keys = partialmethod(RedisCluster.keys, target_nodes="primaries")


@pytest.fixture(scope="session")
def database_server(pytestconfig):
    return pytestconfig.stash[DATABASE]


@pytest.fixture(scope="session")
def database(pytestconfig):
    """The kind of database for a test's own copy of the service."""
    if pytestconfig.option.database not in DATABASES:
        pytest.skip("the service needs a database server")
    return pytestconfig.option.database


@pytest.fixture(scope="session")
def redis_server(pytestconfig):
    return pytestconfig.stash[REDIS]


@pytest.fixture
def child_env(transactional_db, database_server):
    """The environment for a child process that shares this test's database and Redis."""
    database = settings.DATABASES["default"]["NAME"]
    return {**os.environ, "DATABASE_URL": database_server.url_of(database)}
