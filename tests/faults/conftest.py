import pytest

from tests.faults.interrupts import shrink
from tests.faults.scene import Scene
from thumbsite.dev.servers import Redis


@pytest.fixture
def scene(blog, make_user, monkeypatch):
    shrink(monkeypatch)
    return Scene(blog, [make_user() for _ in range(8)])


@pytest.fixture
def own_redis(settings, tmp_path):
    """Move the likes to a Redis with the shipped settings, which the test may kill."""
    with Redis(tmp_path / "redis") as server:
        thumbs = {**settings.CACHES["thumbs"], "LOCATION": server.url}
        settings.CACHES = {**settings.CACHES, "thumbs": thumbs}
        yield server
