"""A live view of an installation's control and models topics, and the means to write to its topics."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Self

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from aspectstream import topics
from aspectstream.cluster.status import Watermarks
from aspectstream.kafka import clients
from aspectstream.kafka.creation import TOPIC_CONFIGS
from aspectstream.kafka.problems import explained
from aspectstream.kafka.transfer import read_at, send_all
from aspectstream.settings import Settings
from aspectstream.state.catalogue import INDEX_PARTITION, Catalogue
from aspectstream.state.control import Board
from aspectstream.topics import Outgoing

_TOPICS_SECONDS = 30


class Link:
    """`sizes` is the partition count of each topic that exists, by its name without the prefix."""

    def __init__(self, settings: Settings, producer: AIOKafkaProducer, probe: AIOKafkaConsumer) -> None:
        self.settings = settings
        self.board = Board()
        self.catalogue = Catalogue()
        self.sizes: dict[str, int] = {}
        self.following: asyncio.Task[None] | None = None
        self._producer = producer
        self._probe = probe
        self._sized_at = 0.0
        self._followed: dict[TopicPartition, int] = {}
        self._change = asyncio.Event()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        """Creates no topic: one that is missing reads as empty."""
        async with AsyncExitStack() as stack:
            # Long enough for sends to outlast a restart of the broker.
            producer = await stack.enter_async_context(clients.producer(settings, request_timeout_ms=120_000))
            # Offset queries get a connection of their own, or they would queue behind the follower's poll.
            link = cls(settings, producer, await stack.enter_async_context(clients.consumer(settings)))
            follower = await stack.enter_async_context(clients.consumer(settings))
            await link._measure_topics()
            link._assign(follower)
            link.following = asyncio.create_task(link._follow(follower))
            stack.callback(link.following.cancel)
            await link.sync()
            yield link

    def partition(self, topic: str, number: int) -> TopicPartition:
        return TopicPartition(self.settings.topic(topic), number)

    async def send(self, messages: Iterable[Outgoing]) -> list[int]:
        with explained(self.settings):
            return await send_all(self._producer, self.settings.prefix, messages)

    async def read(
        self, topic: str, places: Iterable[tuple[int, int]]
    ) -> dict[tuple[int, int], ConsumerRecord]:
        return await read_at(self.settings, self.settings.topic(topic), places)

    async def extents(self, *names: str) -> Watermarks:
        if time.monotonic() - self._sized_at > _TOPICS_SECONDS or not self.sizes.keys() >= set(names):
            await self._measure_topics()
        places = {self.partition(t, n): (t, n) for t in names for n in range(self.sizes.get(t, 0))}
        with explained(self.settings):
            firsts = await self._probe.beginning_offsets(list(places))
            ends = await self._probe.end_offsets(list(places))
        return {place: (firsts[tp], ends[tp]) for tp, place in places.items()}

    async def sync(self) -> None:
        """Wait until the view holds all that was written before this call."""
        with explained(self.settings):
            ends = await self._probe.end_offsets(list(self._followed))
        await self.until(lambda: all(self._followed[tp] >= end for tp, end in ends.items()))

    async def changed(self, timeout: float = 0.5) -> None:
        """Return when the view changes, or after the timeout."""
        if self.following and self.following.done():
            self.following.result()
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._change.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.changed()

    async def _measure_topics(self) -> None:
        with explained(self.settings):
            found = await clients.partition_counts(self._probe)
        full_names = {name: self.settings.topic(name) for name in TOPIC_CONFIGS}
        self.sizes = {name: found[full] for name, full in full_names.items() if full in found}
        self._sized_at = time.monotonic()

    def _assign(self, client: AIOKafkaConsumer) -> None:
        if self.sizes.keys() >= {topics.CONTROL, topics.MODELS}:
            partitions = [self.partition(topics.CONTROL, 0), self.partition(topics.MODELS, INDEX_PARTITION)]
            self._followed = dict.fromkeys(partitions, 0)
            client.assign(partitions)

    async def _follow(self, client: AIOKafkaConsumer) -> None:
        while not self._followed:
            # A first worker may be creating the topics just now.
            await asyncio.sleep(0.5)
            await self._measure_topics()
            self._assign(client)
        control = self.partition(topics.CONTROL, 0)
        while True:
            with explained(self.settings):
                fetched = await client.getmany(timeout_ms=500, max_records=2000)
                positions = {tp: await client.position(tp) for tp in self._followed}
            for tp, records in fetched.items():
                view = self.board if tp == control else self.catalogue
                for record in records:
                    view.apply(record.key, record.value)
            self._followed = positions
            self._change.set()
            self._change = asyncio.Event()
