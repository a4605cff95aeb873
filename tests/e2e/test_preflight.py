import asyncio

import pytest
from confluent_kafka.admin import AdminClient, NewTopic

from aspectstream.kafka.preflight import prepare_topics
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.local.processes import free_port
from aspectstream.settings import Settings


@pytest.mark.parametrize(
    ("topic", "partitions", "config", "remedy"),
    [
        ("models", 1, {"cleanup.policy": "compact"}, "needs 2"),
        ("aspectstream-listings-changelog", 1, {}, "cleanup.policy to compact"),
        ("aspects", 1, {"max.message.bytes": "100000"}, "max.message.bytes"),
    ],
)
def test_a_topic_that_would_lose_records_is_named(cluster, topic, partitions, config, remedy):
    admin = AdminClient(cluster.client_config)
    for created in admin.create_topics(
        [NewTopic(cluster.prefix + topic, partitions, 1, config=config)]
    ).values():
        created.result()
    with pytest.raises(KafkaProblem, match=f"{topic}'.*{remedy}"):
        asyncio.run(prepare_topics(Settings(broker=cluster.broker, prefix=cluster.prefix, partitions=1)))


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
