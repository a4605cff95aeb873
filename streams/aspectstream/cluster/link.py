"""A live view of an installation's control and models topics, and the means to write to its topics."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Self

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from aspectmodels.core.records import Listing
from aspectstream import topics
from aspectstream.cluster.domains import DomainRouter
from aspectstream.cluster.status import Watermarks, live_workers
from aspectstream.kafka import clients
from aspectstream.kafka.metadata import TopicShape
from aspectstream.kafka.problems import explained
from aspectstream.kafka.transfer import read_at, send_all
from aspectstream.settings import Settings
from aspectstream.state.board import Board
from aspectstream.state.catalogue import INDEX_PARTITION, Catalogue
from aspectstream.state.control import Heartbeat
from aspectstream.topics import Outgoing
from aspectstream.wire.decoding import InputDecoder

# A running worker beats every second.
_LISTEN_SECONDS = 3


class Link:
    """By name without the prefix: `shapes` of the topics that exist, and their last known `sizes`."""

    def __init__(self, settings: Settings, producer: AIOKafkaProducer, probe: AIOKafkaConsumer) -> None:
        self.use(settings)
        self.board = Board()
        self.catalogue = Catalogue()
        self.shapes: dict[str, TopicShape] = {}
        self.sizes: dict[str, int] = {}
        self.following: asyncio.Task[None] | None = None
        self._producer = producer
        self._probe = probe
        self._unheard: set[str] = set()
        self._opened = time.monotonic()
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
            link._date_heartbeats()
            yield link

    def use(self, settings: Settings) -> None:
        """Other settings may name another input, but must reach the same installation."""
        self.settings, self.decoder = settings, InputDecoder(settings)

    def router(self) -> DomainRouter:
        return DomainRouter(self.settings, self.board, self.catalogue)

    async def listings(self, records: Iterable[ConsumerRecord]) -> list[Listing | None]:
        """Each in its domain. None for a deletion, and for what is refused."""
        router = self.router()
        return [listing and router.route(listing) for listing in await self.decoder.listings(records)]

    def partition(self, topic: str, number: int) -> TopicPartition:
        return TopicPartition(self.settings.topic(topic), number)

    async def send(self, messages: Iterable[Outgoing]) -> list[int]:
        return await send_all(self._producer, self.settings, messages)

    async def read(
        self, topic: str, places: Iterable[tuple[int, int]]
    ) -> dict[tuple[int, int], ConsumerRecord]:
        return await read_at(self.settings, self.settings.topic(topic), places)

    async def extents(self, *names: str) -> Watermarks:
        await self._measure_topics()
        present = [name for name in names if name in self.shapes]
        places = {self.partition(t, n): (t, n) for t in present for n in range(self.sizes[t])}
        with explained(self.settings, *map(self.settings.topic, present)):
            firsts = await self._probe.beginning_offsets(list(places))
            ends = await self._probe.end_offsets(list(places))
        return {place: (firsts[tp], ends[tp]) for tp, place in places.items()}

    async def sync(self) -> None:
        """Wait until the view holds all that was written before this call."""
        with explained(self.settings, *(tp.topic for tp in self._followed)):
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

    async def listen(self) -> None:
        """Wait until it is known which of the workers on the board are running."""

        def known() -> bool:
            waited = time.monotonic() - self._opened > _LISTEN_SECONDS
            silent = self.board.all(Heartbeat).keys() - {worker.id for worker in live_workers(self.board)}
            return waited or not silent & self._unheard

        await self.until(known)

    def _date_heartbeats(self) -> None:
        """Those already in the topic are of unknown age, unless our clock bears out the worker's."""
        self._opened = time.monotonic()
        for name, beat in self.board.all(Heartbeat).items():
            age, lifetime = time.time() - beat.time, beat.expires - beat.time
            if not -1 <= age < lifetime / 2:
                self._unheard.add(name)
                age = lifetime
            self.board.set_age(Heartbeat, name, max(age, 0))

    async def _measure_topics(self) -> None:
        full_names = {self.settings.topic(name): name for name in topics.ALL}
        with explained(self.settings):
            found = await clients.shapes(self._probe, full_names)
        self.shapes = {full_names[full]: shape for full, shape in found.items()}
        self.sizes |= {name: shape.partitions for name, shape in self.shapes.items()}

    def _assign(self, client: AIOKafkaConsumer) -> None:
        if self.shapes.keys() >= {topics.CONTROL, topics.MODELS}:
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
            with explained(self.settings, *(tp.topic for tp in self._followed)):
                fetched = await client.getmany(timeout_ms=500, max_records=2000)
                positions = {tp: await client.position(tp) for tp in self._followed}
            for tp, records in fetched.items():
                view = self.board if tp == control else self.catalogue
                for record in records:
                    view.apply(record.key, record.value)
            self._followed = positions
            self._change.set()
            self._change = asyncio.Event()
