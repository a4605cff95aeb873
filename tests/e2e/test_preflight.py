import asyncio

import pytest
from confluent_kafka.admin import AdminClient

from aspectstream.kafka.preflight import prepare_outputs, prepare_topics
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.local.processes import free_port
from aspectstream.settings import Settings


def create(cluster, name, config, partitions=1):
    """Gives the installation's settings."""
    cluster.create(name, partitions, **config)
    return Settings(broker=cluster.broker, prefix=cluster.prefix, partitions=1)


@pytest.mark.parametrize(
    ("topic", "partitions", "config", "remedy"),
    [
        ("models", 1, {"cleanup.policy": "compact"}, "needs 2"),
        ("aspectstream-listings-changelog", 1, {}, "cleanup.policy to compact"),
        ("aspects", 1, {"max.message.bytes": "100000"}, "max.message.bytes"),
        ("aspectstream-listings-work", 1, {"retention.ms": "60000"}, "retention.ms to -1"),
        ("aspectstream-labels-work", 1, {"retention.bytes": "1000000000"}, "retention.bytes to -1"),
        ("aspectstream-labels-work", 1, {"cleanup.policy": "compact"}, "cleanup.policy to delete"),
        ("aspectstream-control", 1, {"cleanup.policy": "compact,delete"}, "cleanup.policy to compact"),
    ],
)
def test_a_topic_that_would_lose_records_is_named(cluster, topic, partitions, config, remedy):
    settings = create(cluster, topic, config, partitions)
    with pytest.raises(KafkaProblem, match=f"{topic}'.*{remedy}"):
        asyncio.run(prepare_topics(settings))


def test_a_work_topic_with_kafkas_default_week_is_warned_of_and_an_input_is_its_owners_affair(cluster):
    create(cluster, "listings", {"retention.ms": "60000"})
    settings = create(cluster, "aspectstream-listings-work", {"retention.ms": "604800000"})
    (warning,) = asyncio.run(prepare_topics(settings))
    assert "listings-work'" in warning and "7 days" in warning and "retention.ms to -1" in warning


def test_further_outputs_are_created_and_must_take_any_event(cluster):
    settings = create(cluster, "small", {"max.message.bytes": "100000"})
    assert asyncio.run(prepare_outputs(settings, ["fresh"])) == []
    assert cluster.prefix + "fresh" in AdminClient(cluster.client_config).list_topics().topics
    with pytest.raises(KafkaProblem, match=r"small'.*max.message.bytes"):
        asyncio.run(prepare_outputs(settings, ["fresh", "small"]))


def test_a_worker_that_the_group_refuses_exits_with_the_remedy(cluster):
    done = cluster.run(
        "worker", "--port", free_port(), "--partitions", 1, "--session-timeout", "1s", check=False
    )
    assert done.returncode == 1 and "--session-timeout" in done.stderr and "Traceback" not in done.stderr


def test_status_before_any_worker_creates_nothing(cluster):
    status = cluster.status()
    assert (status["lag"], status["domains"]) == (0, {}) and "No worker" in status["problems"][0]
    assert not any(
        t.startswith(cluster.prefix) for t in AdminClient(cluster.client_config).list_topics().topics
    )
