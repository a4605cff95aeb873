"""Checks of topics that someone else may have made, before a worker relies on them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterator

from aiokafka import errors
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from aspectstream import topics
from aspectstream.kafka import clients
from aspectstream.kafka.creation import (
    CO_PARTITIONED,
    DAY_MS,
    FIXED_PARTITIONS,
    INPUTS,
    LEAST_WORK_DAYS,
    TOPIC_CONFIGS,
    WORK,
    Config,
    create_missing,
    quoted,
    used_topics,
)
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.settings import Settings

# Our largest record, with its key and headers. A default broker allows more.
_MESSAGE_BYTES = topics.MAX_RECORD_BYTES + 4096

log = logging.getLogger(__name__)


async def prepare_topics(settings: Settings) -> list[str]:
    """Create and check all our topics. Raise at what loses records; log and return lesser doubts."""
    sizes, warnings = await create_missing(settings, used_topics(settings))
    needed = FIXED_PARTITIONS | dict.fromkeys(CO_PARTITIONED, sizes[topics.LISTINGS_WORK])
    for name, count in needed.items():
        if sizes[name] != count:
            raise KafkaProblem(
                f"The topic '{settings.topic(name)}' has {sizes[name]} partitions and needs {count}: "
                "delete it if it is empty, or start afresh under another --prefix."
            )
    return warnings + await _check_configs(settings, [name for name in sizes if name not in INPUTS])


async def prepare_outputs(settings: Settings, names: list[str]) -> list[str]:
    """The same for further output topics, which must take any event."""
    _, warnings = await create_missing(settings, names)
    return warnings + await _check_configs(settings, names)


async def _check_configs(settings: Settings, names: list[str]) -> list[str]:
    warnings: list[str] = []
    unread: dict[int, list[str]] = defaultdict(list)
    described = await _describe(settings, [settings.topic(name) for name in names])
    for name in names:
        code, config = described[topic := settings.topic(name)]
        if code:
            unread[code].append(topic)
        else:
            warnings += _check_config(topic, name, config)
    warnings += [_unchecked(code, unchecked) for code, unchecked in unread.items()]
    for warning in warnings:
        log.warning("%s", warning)
    return warnings


async def _describe(settings: Settings, full_names: list[str]) -> dict[str, tuple[int, Config]]:
    """Each topic's error code and settings."""
    resources = [ConfigResource(ConfigResourceType.TOPIC, topic) for topic in full_names]
    async with clients.admin(settings) as client:
        for _ in range(20):
            described = {
                topic: (code, {key: value for key, value, *_ in entries if value is not None})
                for reply in await client.describe_configs(resources)
                for code, _, _, topic, entries in reply.resources
            }
            # The broker that answers may not yet have heard of a new topic.
            if all(code != errors.UnknownTopicOrPartitionError.errno for code, _ in described.values()):
                break
            await asyncio.sleep(0.1)
    return described


def _unchecked(code: int, full_names: list[str]) -> str:
    if code == errors.TopicAuthorizationFailedError.errno:
        remedy = "grant this user DescribeConfigs on them"
    else:
        remedy = f"Kafka answered {errors.for_code(code).message}, so check them yourself"
    return f"The settings of {quoted(full_names)} cannot be read, and may lose records unnoticed: {remedy}."


def _check_config(topic: str, name: str, config: Config) -> Iterator[str]:
    if int(config.get("max.message.bytes", _MESSAGE_BYTES)) < _MESSAGE_BYTES:
        raise KafkaProblem(
            f"The topic '{topic}' takes only small messages: set its max.message.bytes to 1048588."
        )
    policy = config.get("cleanup.policy")
    if TOPIC_CONFIGS.get(name, {}).get("cleanup.policy") == "compact" and policy not in (None, "compact"):
        raise KafkaProblem(
            f"The topic '{topic}' would lose state with age: set its cleanup.policy to compact."
        )
    if name in (topics.DEAD_LETTERS, *WORK) and "compact" in (policy or ""):
        raise KafkaProblem(
            f"The topic '{topic}' would lose records to compaction: set its cleanup.policy to delete."
        )
    if name in WORK:
        yield from _check_retention(topic, config)


def _check_retention(topic: str, config: Config) -> Iterator[str]:
    if int(config.get("retention.bytes", -1)) >= 0:
        raise KafkaProblem(f"The topic '{topic}' would lose a large backlog: set its retention.bytes to -1.")
    days = int(config.get("retention.ms", -1)) / DAY_MS
    if 0 <= days < LEAST_WORK_DAYS:
        raise KafkaProblem(
            f"The topic '{topic}' would lose waiting records with age: set its retention.ms to -1, "
            f"or to at least {LEAST_WORK_DAYS * DAY_MS} ({LEAST_WORK_DAYS} days)."
        )
    if days > 0:
        yield (
            f"The topic '{topic}' loses records that wait for over {days:,.0f} days: "
            "set its retention.ms to -1, or never stop the workers for that long."
        )
