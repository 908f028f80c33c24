import pytest

from tests.scale_out.stores import use
from thumbsite.dev.topologies import Cluster, SentinelSet


@pytest.fixture
def cluster(settings, tmp_path):
    """Three primaries with no replica, in use."""
    with Cluster(tmp_path / "cluster", durable=False) as servers:
        use(settings, servers.url, THUMBS_MIN_REPLICAS=0)
        yield servers


@pytest.fixture
def replicated_cluster(settings, tmp_path):
    with Cluster(tmp_path / "cluster", replicas=True, durable=False) as servers:
        use(settings, servers.url)
        yield servers


@pytest.fixture
def sentinels(settings, tmp_path):
    with SentinelSet(tmp_path / "sentinels", durable=False) as servers:
        use(settings, servers.url)
        yield servers


@pytest.fixture
def blogs(make_blog):
    """Enough blogs to reach every node of a cluster."""
    return [make_blog(pk=pk) for pk in range(1, 25)]
