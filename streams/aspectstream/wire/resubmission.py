"""Reading dead letters, and giving them another try."""

import base64
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Collection
from typing import Any

from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadRecordError
from aspectstream import topics
from aspectstream.kafka import clients
from aspectstream.kafka.transfer import next_records
from aspectstream.settings import Settings
from aspectstream.wire.dead_letters import Refusal
from aspectstream.wire.decoding import identify

Source = tuple[str, int, int]

_BATCH_RECORDS = 1000


def as_json(record: ConsumerRecord) -> dict[str, Any]:
    """Bytes that are not UTF-8 are also given exactly, in base64."""
    refusal = Refusal.from_headers(record.headers)
    letter: dict[str, Any] = {
        "reason": refusal.reason,
        "message": refusal.message,
        "source_topic": refusal.topic,
        "source_partition": refusal.partition,
        "source_offset": refusal.offset,
    } | ({"truncated": refusal.truncated} if refusal.truncated else {})
    for part, data in (("key", record.key), ("value", record.value)):
        letter[part] = text = None if data is None else data.decode(errors="replace")
        if text is not None and text.encode() != data:
            letter[f"{part}_base64"] = base64.b64encode(data).decode()
    return letter


async def letters(
    settings: Settings, reasons: Collection[str] = ()
) -> AsyncIterator[tuple[Refusal, ConsumerRecord]]:
    """Each refused record once, though a crash may have repeated its letter. No reasons means all."""
    seen: set[Source] = set()
    async for record in _read_to_end(settings, settings.topic(topics.DEAD_LETTERS)):
        refusal = Refusal.from_headers(record.headers)
        if (not reasons or refusal.reason in reasons) and _source(refusal) not in seen:
            seen.add(_source(refusal))
            yield refusal, record


async def resubmit(settings: Settings, reasons: Collection[str], *, dry_run: bool) -> Counter[str]:
    """Count the letters "sent" back to their topic, and those "superseded" or "incomplete" that were not.

    A record is superseded by any later one of its id, its own resubmission included. So an old version
    never replaces a newer one, and running this twice sends nothing twice.
    """
    inputs = {settings.topic(name): name for name in (topics.LISTINGS, topics.LABELS)}
    outcomes: Counter[str] = Counter()
    wanted: dict[Source, tuple[str, bytes]] = {}
    async for refusal, letter in letters(settings, reasons):
        if refusal.truncated or refusal.topic not in inputs:
            outcomes["incomplete"] += 1
        else:
            wanted[_source(refusal)] = refusal.topic, _identity(inputs[refusal.topic], letter)

    identities = set(wanted.values())
    latest: dict[tuple[str, bytes], tuple[Source, int]] = {}
    for topic in {topic for topic, _ in identities}:
        async for record in _read_to_end(settings, topic):
            if (identity := (topic, _identity(inputs[topic], record))) in identities:
                position, time = latest.get(identity, (("", -1, -1), -1))
                if position[1] == record.partition or time <= record.timestamp:
                    latest[identity] = (topic, record.partition, record.offset), record.timestamp

    async with clients.producer(settings, *inputs) as producer:
        async for refusal, letter in letters(settings, reasons):
            if (source := _source(refusal)) not in wanted:
                continue
            current = latest.get(wanted[source], (source, 0))[0] == source
            outcomes["sent" if current else "superseded"] += 1
            if current and not dry_run:
                await producer.send_and_wait(refusal.topic, letter.value, letter.key)
    return outcomes


def _source(refusal: Refusal) -> Source:
    return refusal.topic, refusal.partition, refusal.offset


def _identity(kind: str, record: ConsumerRecord) -> bytes:
    """The record's id, or else its key, or else a digest of its bytes."""
    try:
        return identify(kind, record)[0]
    except BadRecordError:
        return bytes(record.key or hashlib.sha256(record.value or b"").digest())


async def _read_to_end(settings: Settings, topic: str) -> AsyncIterator[ConsumerRecord]:
    async with clients.consumer(settings, topic, fetch_max_wait_ms=20) as consumer:
        for partition, end in (await consumer.end_offsets(await clients.assign_all(consumer, topic))).items():
            position = -1
            while position < end:
                records, position = await next_records(consumer, partition, end, _BATCH_RECORDS)
                for record in records:
                    yield record
