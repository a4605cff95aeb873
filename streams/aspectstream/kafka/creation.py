"""The topics as we create them."""

import asyncio
from collections.abc import Iterable

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from aspectstream import topics
from aspectstream.kafka.clients import admin
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.settings import Settings

# Replay reads the inputs again, and the leader trims the work topics, so time drops nothing from them.
_KEPT = {"retention.ms": "-1"}
# Short segments let compaction keep recovery short.
_COMPACTED = {"cleanup.policy": "compact", "segment.bytes": str(64 << 20), "segment.ms": "3600000"}
TOPIC_CONFIGS = {
    topics.LISTINGS: _KEPT,
    topics.LABELS: _KEPT,
    topics.ASPECTS: {},
    topics.VALIDATIONS: {},
    topics.DEAD_LETTERS: {},
    topics.MODELS: _COMPACTED,
    topics.CONTROL: _COMPACTED | {"segment.bytes": str(2 << 20), "segment.ms": "600000"},
    topics.LISTINGS_WORK: _KEPT | {"segment.bytes": str(64 << 20)},
    topics.LABELS_WORK: _KEPT | {"segment.bytes": str(64 << 20)},
    topics.LISTINGS_TABLE: _COMPACTED,
    topics.LABELS_TABLE: _COMPACTED,
    topics.COUNTS_TABLE: _COMPACTED,
}
FIXED_PARTITIONS = {topics.MODELS: 2, topics.CONTROL: 1, topics.LABELS_WORK: 1, topics.LABELS_TABLE: 1}
CO_PARTITIONED = (topics.LISTINGS_WORK, topics.LISTINGS_TABLE, topics.COUNTS_TABLE)


async def ensure_topics(settings: Settings, names: Iterable[str] = tuple(TOPIC_CONFIGS)) -> dict[str, int]:
    """Create those that are missing, and return each one's partition count. Names are without prefix."""
    names = list(names)
    async with admin(settings) as client:
        replicas = settings.replication or min(3, len((await client.describe_cluster())["brokers"]))
        for _ in range(150):
            found = {entry["topic"]: entry["partitions"] for entry in await client.describe_topics()}
            existing = {name: found[full] for name in names if (full := settings.topic(name)) in found}
            sizes = {name: len(partitions) for name, partitions in existing.items()}
            if missing := [name for name in names if name not in existing]:
                await _create(client, settings, missing, sizes, replicas)
            elif all(parts and all(part["leader"] >= 0 for part in parts) for parts in existing.values()):
                return sizes
            await asyncio.sleep(0.1)
    raise KafkaProblem(f"Topics at {settings.broker} have partitions with no leader: check the brokers.")


async def _create(
    client: AIOKafkaAdminClient, settings: Settings, names: list[str], sizes: dict[str, int], replicas: int
) -> None:
    shared = next((sizes[name] for name in CO_PARTITIONED if name in sizes), settings.partitions)
    partitions = FIXED_PARTITIONS | dict.fromkeys(CO_PARTITIONED, shared)
    wanted = [
        NewTopic(
            settings.topic(name),
            partitions.get(name, settings.partitions),
            replicas,
            topic_configs=TOPIC_CONFIGS.get(name),
        )
        for name in names
    ]
    for name, code, detail in (await client.create_topics(wanted)).topic_errors:
        if code not in (0, errors.TopicAlreadyExistsError.errno):
            raise KafkaProblem(
                f"Kafka refused to create the topic '{name}' ({detail or errors.for_code(code).message}): "
                "check --replication and --partitions, or have it created for you."
            )
