"""Sending records to the input topics."""

import asyncio
import queue
import threading
from collections import deque
from collections.abc import AsyncIterator, Iterable

import msgspec
from aiokafka import AIOKafkaProducer

from aspectmodels.core.records import Label, Listing

KeyValue = tuple[bytes | None, bytes | None]

_UNCONFIRMED = 10_000
_READ_AHEAD = 1_000


def message(record: Listing | Label) -> KeyValue:
    """Keyed by id, so that the versions of a record stay in order."""
    fields = {"id": record.id, "text": record.text, "domain": record.domain, "lang": record.lang}
    optional = {"meta": record.meta} if isinstance(record, Listing) else _judgement(record)
    present = {name: value for name, value in optional.items() if value is not None}
    return str(record.id).encode(), msgspec.json.encode(fields | present)


def tombstone(record: Listing | Label) -> KeyValue:
    return str(record.id).encode(), None


def _judgement(label: Label) -> dict[str, object]:
    spans = {"terms": label.occurrences} if label.exhaustive else msgspec.structs.asdict(label.occurrences[0])
    return {"document": label.document, **spans}


async def send_all(producer: AIOKafkaProducer, topic: str, messages: Iterable[KeyValue]) -> int:
    """Return how many were sent, once the broker has confirmed each."""
    unconfirmed: deque[asyncio.Future[object]] = deque()
    sent = 0
    try:
        async for key, value in _read_aside(messages):
            unconfirmed.append(await producer.send(topic, value, key))
            sent += 1
            if len(unconfirmed) > _UNCONFIRMED:
                await unconfirmed.popleft()
    finally:
        await asyncio.gather(*unconfirmed)
    return sent


async def _read_aside(messages: Iterable[KeyValue]) -> AsyncIterator[KeyValue]:
    """A slow pipe must not hold back what it has already given, so a thread waits on it."""
    ready: queue.Queue[KeyValue | Exception | None] = queue.Queue(_READ_AHEAD)

    def read() -> None:
        try:
            for item in messages:
                ready.put(item)
        except Exception as error:
            ready.put(error)
        else:
            ready.put(None)

    threading.Thread(target=read, daemon=True).start()
    while True:
        while ready.empty():
            await asyncio.sleep(0.005)
        if (item := ready.get()) is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item
