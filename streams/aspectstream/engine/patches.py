"""Our changes to Faust. It keeps the group, the assignment, the agents and the tables.

Changed here, and why:
- Stock recovery unpauses the inputs, seeks, and then empties the queues, which skips records at a
  rebalance. Ours restores the tables with nothing else flowing, and lets the inputs flow last.
- The stock consumer reads aborted transactions, and commits in the background whatever was acked.
  Ours reads committed records only, and commits when an agent says so.
- Faust spends several tasks on each message. Here a message is a whole batch of records.
"""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar, cast

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition, errors
from faust.tables import TableManager
from faust.tables.recovery import Recovery
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage
from mode import Service

from aspectstream.engine.pacing import AT_ONCE, Pacer
from aspectstream.kafka import clients
from aspectstream.kafka.connection import client_options
from aspectstream.kafka.transfer import next_records
from aspectstream.runtime.tenure import Batch, Fenced, Offsets, Tenure
from aspectstream.settings import Settings

BATCH_RECORDS = 512
POLL_SECONDS = 0.1
REBALANCE_SECONDS = 60
METADATA_SECONDS = 5

# A service logs under its own module's name, which would pass Faust's narration off as ours.
FAUST_LOG = logging.getLogger("faust")

T = TypeVar("T")
# The epoch of each input that was made again, by its full name. Commits carry it, so that one made before
# anyone had noticed the new topic is not believed.
Marks = dict[str, str]


class App(faust.App):
    """`during_tenure` runs from each recovery's end to the next rebalance. `epochs` is asked just before."""

    logger = FAUST_LOG
    settings: Settings
    during_tenure: Callable[[Tenure], Awaitable[None]]
    epochs: Callable[[], Awaitable[dict[str, int]]]
    tenure: Tenure | None = None
    _failure: Exception | None = None

    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """Our tables need none."""

    async def _on_partitions_revoked(self, revoked: set[TP]) -> None:
        # The group waits for us, and still takes our commits, so the slices in hand finish first.
        await self.end_tenure()
        await super()._on_partitions_revoked(revoked)

    async def end_tenure(self) -> None:
        await cast(_Recovery, cast(Tables, self.tables).recovery).interrupt()
        if self.tenure:
            await self.tenure.end()

    async def rejoin(self) -> None:
        """Start a rebalance, and so a new tenure."""
        await cast(_Consumer, self.consumer).call(_rejoin)

    def fail(self, error: Exception) -> None:
        """Unlike a crash, this leaves the services to stop in order, with no traceback in the log."""
        self._failure = self._failure or error

    async def run_until_failure(self) -> None:
        """Raise what an agent or a service crashed with. `start` returns only after the first recovery."""
        starting = asyncio.create_task(self._start_or_crash())
        try:
            while not (self._failure or self._crashed.is_set()):
                await asyncio.sleep(POLL_SECONDS * 2)
                cast(_Consumer, self.consumer).check_membership()
        finally:
            starting.cancel()
        reason = self._failure or self.crash_reason
        raise reason if isinstance(reason, Exception) else RuntimeError(f"Faust stopped: {reason!r}")

    async def _start_or_crash(self) -> None:
        try:
            await self.start()
        except Exception as error:
            self._crash(error)


class _Thread(driver.AIOKafkaConsumerThread):
    logger = FAUST_LOG

    async def on_thread_stop(self) -> None:
        if client := self._consumer:
            await clients.stop_client(client)
        # Faust's own call of `stop` then finds the client closed.
        await super().on_thread_stop()

    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        settings = cast(App, self.app).settings
        return AIOKafkaConsumer(
            **client_options(settings),
            group_id=self.app.conf.id,
            partition_assignment_strategy=[self.app.assignor],
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            session_timeout_ms=int(settings.session_timeout * 1000),
            heartbeat_interval_ms=500,
            # A spare worker fetches nothing, and must stay in the group. The health check finds a stuck one.
            max_poll_interval_ms=2**31 - 1,
            rebalance_timeout_ms=REBALANCE_SECONDS * 1000,
            request_timeout_ms=int((REBALANCE_SECONDS + settings.session_timeout) * 1000),
            fetch_max_wait_ms=AT_ONCE.max_wait_ms,
            max_partition_fetch_bytes=262_144,
            # The client rebalances when it sees that partitions have come or gone.
            metadata_max_age_ms=METADATA_SECONDS * 1000,
        )


class _Consumer(driver.Consumer):
    logger = FAUST_LOG

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fetching = asyncio.Lock()
        self.fetched: Offsets = {}
        self.waiting: dict[str, Batch] = {}
        self._numbers = itertools.count()
        self._pacer = Pacer()

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def call(self, function: Callable[..., Coroutine[Any, Any, T]], *args: Any) -> T:
        """Run `function(client, *args)` on its thread. Unlike Faust's queue, this can be cancelled."""
        work = function(self._thread._ensure_consumer(), *args)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._thread.thread_loop))

    def check_membership(self) -> None:
        """Raise why the group refuses us. The client tells only those who fetch, which we do once in it."""
        client = self._thread._consumer
        refusal = client and client._coordinator and client._coordinator._pending_exception
        if refusal:
            raise refusal

    async def perform_seek(self) -> None:
        """Only recovery seeks. Faust would also do it from the fetch loop."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's stall warnings assume its own commits. The health check does this job."""

    async def _getmany(self, active_partitions: set[TP] | None, timeout: float) -> Any:
        async with self.fetching:
            tenure = cast(App, self.app).tenure
            room = self._room(tenure) if tenure and tenure.active else {}
            if not tenure or not room:
                await asyncio.sleep(POLL_SECONDS)
                return {}
            records, positions = await self.call(_fetch, room, self._pacer)
        fresh = {}
        for tp, position in positions.items():
            if tenure.active and position != self.fetched[tp]:
                batch = self.waiting.get(tp.topic)
                if batch is None or batch.taken:
                    batch = self.waiting[tp.topic] = Batch(tenure)
                    fresh[TP(*tp)] = [batch]
                batch.starts.setdefault(tp, self.fetched[tp])
                batch.records += records.get(tp, ())
                batch.ends[tp] = self.fetched[tp] = position
        return fresh

    def _room(self, tenure: Tenure) -> dict[str, list[TopicPartition]]:
        """The partitions of each topic whose agent has no full batch waiting."""
        room: dict[str, list[TopicPartition]] = {}
        for tp in tenure.positions:
            batch = self.waiting.get(tp.topic)
            if batch is None or batch.taken or len(batch.records) < BATCH_RECORDS:
                room.setdefault(tp.topic, []).append(tp)
        return room

    def _to_message(self, tp: TP, record: Any) -> ConsumerMessage:
        number, generation = next(self._numbers), self.app.consumer_generation_id
        return ConsumerMessage(*tp, number, 0, 0, [], None, record, None, 0, 0, tp, generation_id=generation)


async def _fetch(
    client: AIOKafkaConsumer, room: dict[str, list[TopicPartition]], pacer: Pacer
) -> tuple[dict[TopicPartition, list[ConsumerRecord]], Offsets]:
    pacer.asked(time.monotonic())
    # Topic by topic, so that labels never queue behind a backlog of listings.
    records: dict[TopicPartition, list[ConsumerRecord]] = {}
    for partitions in room.values():
        records |= await client.getmany(*partitions, max_records=BATCH_RECORDS)
    wanted = [tp for partitions in room.values() for tp in partitions]
    if not records:
        records = await client.getmany(*wanted, timeout_ms=POLL_SECONDS * 1000, max_records=BATCH_RECORDS)
    pace = pacer.answered(time.monotonic(), sum(map(len, records.values())))
    client._fetcher._fetch_min_bytes, client._fetcher._fetch_max_wait_ms = pace
    # A rebalance may have come and gone during the wait; its tenure is then over, and drops all this.
    assigned = client.assignment()
    try:
        return records, {tp: await client.position(tp) for tp in wanted if tp in assigned}
    except errors.IllegalStateError:
        return {}, {}


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Recovery(Recovery):
    logger = FAUST_LOG
    _running: asyncio.Task[None] | None = None

    @Service.task
    async def _restart_recovery(self) -> None:
        """Faust's loop wakes some time after an assignment, when the next rebalance may have begun."""

    async def on_rebalance(
        self, assigned: set[TP], revoked: set[TP], newly_assigned: set[TP], generation_id: int = 0
    ) -> None:
        await super().on_rebalance(assigned, revoked, newly_assigned, generation_id)
        self._running = asyncio.create_task(self._recover_then_serve(generation_id))

    async def interrupt(self) -> None:
        if running := self._running:
            running.cancel()
            await asyncio.wait([running])

    async def _recover_then_serve(self, generation: int) -> None:
        app, consumer = cast(App, self.app), cast(_Consumer, self.app.consumer)
        try:
            async with consumer.fetching:
                await consumer.call(_pause_all)
                for tp in sorted(self.active_tps):
                    await self._restore(tp)
                inputs = {tp for tp in consumer.assignment() if tp not in self.active_tps}
                epochs = await app.epochs()
                marks = {app.settings.topic(name): str(epoch) for name, epoch in epochs.items() if epoch}
                positions = await consumer.call(
                    _resume_from_commits, [TopicPartition(*tp) for tp in inputs], marks
                )
            lease = app.settings.session_timeout / 2
            app.tenure = Tenure(
                positions, lambda offsets: consumer.call(_commit, generation, offsets, marks), lease, epochs
            )
            consumer.fetched, consumer.waiting = positions.copy(), {}
            # This empties the queues, so it comes before anything can be fetched.
            app.flow_control.resume()
            consumer.resume_flow()
            consumer.resume_partitions(inputs)
            self.completed.set()
            app.on_rebalance_end()
            await app._fetcher.maybe_start()
            await app.during_tenure(app.tenure)
        except Exception as error:
            app.fail(error)

    async def _restore(self, tp: TP) -> None:
        consumer, table = cast(_Consumer, self.app.consumer), self.tp_to_table[tp]
        partition, position = TopicPartition(*tp), table.persisted_offset(tp) or 0
        end = await consumer.call(_resume_at, partition, position)
        while position < end:
            records, position = await consumer.call(next_records, partition, end, BATCH_RECORDS)
            table.apply_changelog_batch(cast(Any, records))
        cast(Any, table).data.end_restoring(tp)
        await consumer.call(_pause_all)


class Tables(TableManager):
    logger = FAUST_LOG

    async def on_start(self) -> None:
        """As Faust's, but for the second that it sleeps first."""
        await self._update_channels()
        await self.recovery.start()

    @property
    def recovery(self) -> Recovery:
        if self._recovery is None:
            self._recovery = _Recovery(self.app, self, beacon=self.beacon, loop=self.loop)
        return self._recovery


async def _pause_all(client: AIOKafkaConsumer) -> None:
    client.pause(*client.assignment())


async def _resume_at(client: AIOKafkaConsumer, partition: TopicPartition, position: int) -> int:
    client.seek(partition, position)
    client.resume(partition)
    return int((await client.end_offsets([partition]))[partition])


async def _rejoin(client: AIOKafkaConsumer) -> None:
    await client._client.force_metadata_update()
    client._coordinator.request_rejoin()


async def _resume_from_commits(
    client: AIOKafkaConsumer, inputs: list[TopicPartition], marks: Marks
) -> Offsets:
    """Not from the client's own positions: a fetch that outlasted the rebalance may have moved them."""
    positions: Offsets = await client.beginning_offsets(inputs)
    commits = await client._coordinator.fetch_committed_offsets(inputs)
    for tp in inputs:
        if (commit := commits.get(tp)) and _epoch(commit.metadata) == _epoch(marks.get(tp.topic)):
            positions[tp] = max(positions[tp], commit.offset)
        client.seek(tp, positions[tp])
    client.resume(*inputs)
    return positions


def _epoch(mark: str | None) -> int:
    """A tool that resets offsets may leave any text."""
    return int(mark) if mark and mark.isdecimal() else 0


async def _commit(client: AIOKafkaConsumer, generation: int, offsets: Offsets, marks: Marks) -> None:
    # A member that was thrown out commits under no generation, and an empty group accepts that.
    if client._coordinator.generation != generation:
        raise Fenced
    committing = asyncio.create_task(
        client.commit({tp: (n, marks.get(tp.topic, "")) for tp, n in offsets.items()})
    )
    try:
        while not (await asyncio.wait([committing], timeout=1))[0]:
            # The client would try a deleted partition for ever, and so hold up the rebalance that drops it.
            if any(tp.partition not in (client.partitions_for_topic(tp.topic) or ()) for tp in offsets):
                client._coordinator.request_rejoin()
                # Give up between two tries. One that is under way would go on, and log its traceback.
                async with client._coordinator._commit_lock:
                    raise Fenced
        committing.result()
    except errors.CommitFailedError:
        raise Fenced from None
    finally:
        committing.cancel()
    if client._coordinator.generation != generation:
        raise Fenced
