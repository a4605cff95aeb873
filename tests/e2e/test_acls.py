"""A broker with Kafka's own authoriser, and a user who has just the rights that the docs list."""

import asyncio
import re
from pathlib import Path

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from confluent_kafka.admin import AclBinding, AclBindingFilter, AdminClient, NewTopic
from tests.e2e.cluster import FORKED, Cluster, wait_for

from aspectstream.kafka import clients
from aspectstream.kafka.creation import WORK
from aspectstream.kafka.preflight import prepare_outputs, prepare_topics
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port
from aspectstream.settings import Settings

LOGIN = {"sasl_username": "shop", "sasl_password": "made-up-Pa55word"}
CHANGELOG = "aspectstream-listings-changelog"
RELEASED = [("topic", "", operation) for operation in ("Create", "Describe", "Read", "Write")]
RELEASED += [("group", "aspectstream", "Read")]


def documented():
    page = (Path(__file__).parents[2] / "docs/kafka.md").read_text()
    return [
        (kind.lower(), name, right)
        for kind, names, rights in re.findall(r"^\| (Topic|Group)([^|]+)\| ([^|]+) \|", page, re.MULTILINE)
        for name in re.findall(r"`PREFIX([\w-]*)`", names)
        for right in rights.split(", ")
    ]


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    """The open port, whose users may do anything, and the one with a login."""
    port = free_port()
    module = "org.apache.kafka.common.security.plain.PlainLoginModule"
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "auto.create.topics.enable": "false",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_plaintext.plain.sasl.jaas.config": (
            f'{module} required user_shop="{LOGIN["sasl_password"]}";'
        ),
        # A cluster's defaults, which none of the topics that we create may take on.
        "log.retention.ms": 60_000,
        "log.retention.bytes": 1 << 30,
    }
    folder = tmp_path_factory.mktemp("acls")
    with LocalBroker(folder, free_port(), listeners={"SASL_PLAINTEXT": port}, properties=properties) as kafka:
        yield kafka.address, f"127.0.0.1:{port}"


@pytest.fixture
def cluster(addresses, tmp_path):
    with Cluster(addresses[0], tmp_path, FORKED) as cluster:
        cluster.env["ASPECTSTREAM_BROKER"] = addresses[1]
        cluster.env |= {f"ASPECTSTREAM_{name.upper()}": value for name, value in LOGIN.items()}
        yield cluster


def grant(cluster, rights):
    """Gives the user's settings."""
    admin = AdminClient(cluster.client_config)
    bindings = [
        AclBinding(
            kind,
            cluster.prefix + name,
            "literal" if name else "prefixed",
            "User:shop",
            "*",
            re.sub(r"\B(?=[A-Z])", "_", right),
            "allow",
        )
        for kind, name, right in rights
    ]
    for binding, created in admin.create_acls(bindings).items():
        created.result()
        wait_for(lambda binding=binding: admin.describe_acls(as_filter(binding)).result(), "the right")
    return Settings(broker=cluster.env["ASPECTSTREAM_BROKER"], prefix=cluster.prefix, partitions=1, **LOGIN)


def as_filter(binding):
    names = ("restype", "name", "resource_pattern_type", "principal", "host", "operation", "permission_type")
    return AclBindingFilter(*(getattr(binding, name) for name in names))


def test_the_documented_rights_leave_nothing_unchecked_and_allow_trimming(cluster):
    settings = grant(cluster, documented())
    assert asyncio.run(prepare_topics(settings)) == []
    work = {TopicPartition(settings.topic(name), 0): RecordsToDelete(0) for name in WORK}

    async def trim():
        async with clients.admin(settings) as client:
            return await client.delete_records(work)

    assert asyncio.run(trim()) == dict.fromkeys(work, 0)


def test_the_documented_rights_find_a_changelog_that_deletes(cluster):
    admin = AdminClient(cluster.client_config)
    topic = NewTopic(cluster.prefix + CHANGELOG, 1, 1, config={"retention.ms": "604800000"})
    admin.create_topics([topic])[topic.topic].result()
    with pytest.raises(KafkaProblem, match=f"{CHANGELOG}'.*cleanup.policy to compact"):
        asyncio.run(prepare_topics(grant(cluster, documented())))


def test_the_released_rights_still_serve_and_say_what_is_unchecked(cluster):
    assert set(RELEASED) < set(documented())
    settings = grant(cluster, RELEASED)
    (warning,) = asyncio.run(prepare_topics(settings))
    assert "DescribeConfigs" in warning and cluster.prefix + CHANGELOG in warning
    (other,) = asyncio.run(prepare_outputs(settings, ["again"]))
    assert "DescribeConfigs" in other and cluster.prefix + "again" in other

    worker = cluster.start_worker()
    cluster.run("publish", "-", stdin='{"id": "a", "text": "Two bedroom house"}\n')
    assert cluster.wait_for_events("aspects", 1)["a"]["aspects"]
    status = cluster.status()
    assert status["warnings"] == status["problems"] == [warning]
    assert warning in " ".join(cluster.run("status").stdout.split())
    assert worker.log.count(warning) == 1
