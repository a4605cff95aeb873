"""One real Apache Kafka for the whole run, and a fresh prefix for each test."""

import pytest
from tests.e2e.cluster import Cluster

from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The broker's HOST:PORT. As on managed clusters, a topic exists only once it is created."""
    properties = {"auto.create.topics.enable": "false"}
    with LocalBroker(tmp_path_factory.mktemp("kafka"), free_port(), properties=properties) as kafka:
        yield kafka.address


@pytest.fixture
def cluster(broker, tmp_path):
    with Cluster(broker, tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def module_cluster(broker, tmp_path_factory):
    """For tests that share one worker."""
    with Cluster(broker, tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
