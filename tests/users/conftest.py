from contextlib import contextmanager

import pytest
from django.test import override_settings

from thumbs import registry
from thumbsite import redis_settings
from users import service_keys


@pytest.fixture
def password():
    return "correct horse battery"


@pytest.fixture
def carol(make_user, password):
    """A user with a password."""
    user = make_user("carol")
    user.set_password(password)
    user.save()
    return user


@pytest.fixture
def video():
    yield registry.register_external("video")
    registry.unregister("video")


@pytest.fixture
def key():
    return service_keys.create("shop")[0]


@pytest.fixture
def host(api, key, video):
    """Make a client with a service key: `host()`, or `host("u1")` to act for a user."""
    return lambda user=None: api(
        Authorization=f"Bearer {key}", **({} if user is None else {"Thumbs-User": user})
    )


@pytest.fixture
def redis_down(settings, tmp_path):
    """Within `with redis_down():`, REDIS_URL names a socket that does not exist."""

    @contextmanager
    def down():
        thumbs = redis_settings.from_url(f"unix://{tmp_path}/no.sock").cache
        with override_settings(CACHES={**settings.CACHES, "thumbs": thumbs}):
            yield

    return down


@pytest.fixture
def page():
    yield registry.register_external("page", public=True, guests=True)
    registry.unregister("page")


@pytest.fixture
def guest(api, page):
    """Make a client with a new guest's token, which is its `token`."""

    def client():
        token = api().post("/guests").json()["token"]
        made = api(Authorization=f"Bearer {token}")
        made.token = token
        return made

    return client
