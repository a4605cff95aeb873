"""One real Apache Kafka for the whole run, and a fresh prefix for each test."""

import pytest
from tests.e2e.cluster import installation
from tests.e2e.shared_broker import shared_broker


@pytest.fixture(scope="session")
def broker(tmp_path_factory, worker_id):
    base = tmp_path_factory.getbasetemp()
    # The folders of xdist's processes lie in that of the run.
    shared = base if worker_id == "master" else base.parent
    with shared_broker(shared, tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture
def cluster(broker, tmp_path):
    with installation(broker, tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def module_cluster(broker, tmp_path_factory):
    """For tests that share one worker."""
    with installation(broker, tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
