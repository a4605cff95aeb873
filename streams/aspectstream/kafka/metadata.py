"""Topics' partition counts and ids. Only its id tells a topic from an earlier one of the same name.

aiokafka stops at version 5 of the Metadata request, and ids came with version 10 (KIP-516, Kafka 2.8).
"""

from collections.abc import Iterable
from contextlib import suppress
from random import random
from typing import Any, NamedTuple

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import KafkaError
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest_v4
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_ID = Schema(("high", Int64), ("low", Int64))
_NO_ID = (0, 0)


class TopicShape(NamedTuple):
    """`id` is None on a broker that has no topic ids."""

    partitions: int
    id: str | None


async def describe(client: AIOKafkaClient, names: Iterable[str]) -> dict[str, TopicShape]:
    """Those of these topics that exist and that we may see. It never makes the broker create one."""
    reply = await _ask_any_broker(client, _Describe(list(names)))
    shapes = {}
    for topic in reply.topics:
        id, partitions = (topic[2], topic[4]) if reply.API_VERSION >= 10 else (_NO_ID, topic[3])
        if partitions:
            shapes[topic[1]] = TopicShape(len(partitions), None if id == _NO_ID else "{:x}:{:x}".format(*id))
    return shapes


async def _ask_any_broker(client: AIOKafkaClient, request: "_Describe") -> Any:
    *others, last = sorted((broker.nodeId for broker in client.cluster.brokers()), key=lambda _: random())
    for node in others:
        with suppress(KafkaError):
            return await client.send(node, request)
    return await client.send(last, request)


class _Reply(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 10
    _BROKER = ("id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS
    _PARTITION = (
        ("error", Int16),
        *((name, Int32) for name in ("index", "leader", "leader_epoch")),
        *((name, CompactArray(Int32)) for name in ("replicas", "in_sync", "offline")),
        _TAGS,
    )
    _TOPIC = (
        ("error", Int16),
        ("name", _TEXT),
        ("id", _ID),
        ("internal", Boolean),
        ("partitions", CompactArray(*_PARTITION)),
        ("operations", Int32),
        _TAGS,
    )
    SCHEMA = Schema(
        ("throttle_ms", Int32),
        ("brokers", CompactArray(*_BROKER)),
        ("cluster", _TEXT),
        ("controller", Int32),
        ("topics", CompactArray(*_TOPIC)),
        ("operations", Int32),
        _TAGS,
    )


class _WithIds(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION, RESPONSE_TYPE = 3, 10, True, _Reply
    SCHEMA = Schema(
        ("topics", CompactArray(("id", _ID), ("name", _TEXT), _TAGS)),
        *((name, Boolean) for name in ("create", "cluster_operations", "topic_operations")),
        _TAGS,
    )


class _Describe(Request[MetadataRequest_v4 | _WithIds]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def build(self, version: Any) -> Any:
        if version is _WithIds:
            return _WithIds([(_NO_ID, name, {}) for name in self._names], False, False, False, {})
        return version(self._names, False)
