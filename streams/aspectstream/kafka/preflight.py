"""Checks of topics that someone else may have made, before a worker relies on them."""

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from aspectstream import topics
from aspectstream.kafka import clients
from aspectstream.kafka.creation import CO_PARTITIONED, FIXED_PARTITIONS, TOPIC_CONFIGS, ensure_topics
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.settings import Settings

# Our largest record, with its key and headers. A default broker allows more.
_MESSAGE_BYTES = topics.MAX_RECORD_BYTES + 4096
_INPUTS = (topics.LISTINGS, topics.LABELS)


async def prepare_topics(settings: Settings) -> None:
    sizes = await ensure_topics(settings)
    needed = FIXED_PARTITIONS | dict.fromkeys(CO_PARTITIONED, sizes[topics.LISTINGS_WORK])
    for name, count in needed.items():
        if sizes[name] != count:
            raise KafkaProblem(
                f"The topic '{settings.topic(name)}' has {sizes[name]} partitions and needs {count}: "
                "delete it if it is empty, or start afresh under another --prefix."
            )
    names = {settings.topic(name): name for name in sizes if name not in _INPUTS}
    async with clients.admin(settings) as client:
        replies = await client.describe_configs([ConfigResource(ConfigResourceType.TOPIC, n) for n in names])
    # A user who may not read a topic's configuration gets no entries, and we trust its maker.
    for *_, topic, entries in (resource for reply in replies for resource in reply.resources):
        _check_config(topic, names[topic], {entry[0]: entry[1] for entry in entries})


async def prepare_outputs(settings: Settings, names: list[str]) -> None:
    """Create these further output topics, and check that they take any event."""
    await ensure_topics(settings, names)
    resources = [ConfigResource(ConfigResourceType.TOPIC, settings.topic(name)) for name in names]
    async with clients.admin(settings) as client:
        replies = await client.describe_configs(resources)
    for *_, topic, entries in (resource for reply in replies for resource in reply.resources):
        _check_config(topic, topics.ASPECTS, {entry[0]: entry[1] for entry in entries})


def _check_config(topic: str, name: str, config: dict[str, str]) -> None:
    if int(config.get("max.message.bytes", _MESSAGE_BYTES)) < _MESSAGE_BYTES:
        raise KafkaProblem(
            f"The topic '{topic}' takes only small messages: set its max.message.bytes to 1048588."
        )
    policy = config.get("cleanup.policy")
    if TOPIC_CONFIGS[name].get("cleanup.policy") == "compact" and policy not in (None, "compact"):
        raise KafkaProblem(
            f"The topic '{topic}' would lose state with age: set its cleanup.policy to compact."
        )
    if name in (topics.DEAD_LETTERS, topics.LISTINGS_WORK, topics.LABELS_WORK) and "compact" in (
        policy or ""
    ):
        raise KafkaProblem(
            f"The topic '{topic}' would lose records to compaction: set its cleanup.policy to delete."
        )
