"""A pytest plugin that gives each run its own MySQL and Redis, in a temporary folder."""

import os
import secrets
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.conf import settings

from thumbsite.dev.process import StartError
from thumbsite.dev.servers import MySQL, Redis

MYSQL = pytest.StashKey[MySQL]()
REDIS = pytest.StashKey[Redis]()
CLEANUP = pytest.StashKey[ExitStack]()


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config):
    """Point the environment at the private servers before pytest-django loads the settings."""
    cleanup = early_config.stash[CLEANUP] = ExitStack()
    early_config.add_cleanup(cleanup.close)
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="thumbsite-test-")))
    try:
        mysql = early_config.stash[MYSQL] = MySQL(folder / "mysql", durable=False)
        redis = early_config.stash[REDIS] = Redis(folder / "redis", durable=False)
    except StartError as error:
        raise pytest.UsageError(str(error)) from error
    for name in list(os.environ):
        if name.startswith(("CELERY_", "THUMBS_", "EMAIL_")):
            del os.environ[name]
    os.environ.update(
        DATABASE_URL=mysql.url,
        REDIS_URL=redis.url,
        SECRET_KEY=secrets.token_urlsafe(50),
        THUMBSITE_HOME=str(folder / "home"),
    )
    return (yield)


def pytest_sessionstart(session):
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.MD5PasswordHasher",  # Fast, and so only for tests.
        *settings.PASSWORD_HASHERS,
    ]
    if not session.config.option.collectonly:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up after `timeout` too.
        stash = session.config.stash
        stash[CLEANUP].enter_context(stash[MYSQL])
        stash[CLEANUP].enter_context(stash[REDIS])


@pytest.fixture(scope="session")
def mysql_server(pytestconfig):
    return pytestconfig.stash[MYSQL]


@pytest.fixture(scope="session")
def redis_server(pytestconfig):
    return pytestconfig.stash[REDIS]


@pytest.fixture
def child_env(transactional_db, mysql_server):
    """The environment for a child process that shares this test's database and Redis."""
    database = settings.DATABASES["default"]["NAME"]
    return {**os.environ, "DATABASE_URL": mysql_server.url_of(database)}
