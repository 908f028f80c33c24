import pytest

from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port


@pytest.fixture
def make_web(child_env, tmp_path):
    """The product with the settings that the Compose file gives it."""

    def make(**env):
        env = {**child_env, "THUMBS_NUM_PROXIES": "1", "METRICS_TOKEN": "scrape-token", **env}
        port = free_port()
        return Web(tmp_path / f"web-{port}", port=port, workers=1, env=env)

    return make
