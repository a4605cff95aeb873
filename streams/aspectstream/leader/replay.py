"""Replay: the leader reads the inputs three times, and the owners of the ids do the work.

Spellings give the orthography; counts under it give the model; events under that model follow.
An owner acts only on a record that is still its id's live version, so an older one overwrites nothing.
"""

import hashlib
import logging
from contextlib import aclosing

from aiokafka import ConsumerRecord
from msgspec.structs import replace

from aspectmodels.core.errors import AspectError, BadRecordError
from aspectstream import faults, topics
from aspectstream.cluster import model_store
from aspectstream.cluster.replay_plan import find_ranges, place_of
from aspectstream.cluster.status import lags, live_workers, unknown_domain
from aspectstream.kafka.connection import check_connection
from aspectstream.kafka.creation import ensure_topics
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.kafka.transfer import scan
from aspectstream.leader.induction import Induction
from aspectstream.runtime.context import Context
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.control import REPLAY, Phase, Replay, post
from aspectstream.state.rows import Position
from aspectstream.state.work import Op, Ticket, order
from aspectstream.topics import Outgoing, validations_topic
from aspectstream.wire.decoding import identify

# Live listings queue behind what a replay has ordered, so it orders only this much a worker ahead.
WINDOW = 1500

_OPS = {"spellings": Op.SPELL, "counts": Op.COUNT, "events": Op.EMIT}
_NEXT: dict[Phase, Phase] = {"spellings": "counts", "counts": "events", "events": "done"}
_WORK = {topics.LISTINGS: topics.LISTINGS_WORK, topics.LABELS: topics.LABELS_WORK}

log = logging.getLogger(__name__)


async def run_replays(context: Context, tenure: Tenure, induction: Induction) -> None:
    cluster = context.cluster
    while True:
        if (replay := cluster.replay()) and replay.running:
            await _Run(context, tenure, induction, replay).finish()
            await cluster.sync()
        await cluster.changed()


class _Run:
    def __init__(self, context: Context, tenure: Tenure, induction: Induction, state: Replay) -> None:
        self._context, self._cluster = context, context.cluster
        self._tenure, self._induction, self._state = tenure, induction, state

    async def finish(self) -> None:
        try:
            await self._create_destination()
            while self._state.running:
                log.info("Replay is at its %s.", self._state.phase)
                if self._state.ranges is None:
                    await self._open_phase()
                await self._order_work()
                await self._cluster.catch_up()
                await self._close_phase()
            log.info("Replay is done.")
        except KafkaProblem:
            raise
        except AspectError as error:
            log.error("Replay failed. %s", error)
            await self._save(phase="failed", error=str(error))

    async def _create_destination(self) -> None:
        if other := self._state.to_topic:
            await check_connection(self._context.settings)
            try:
                await ensure_topics(self._context.settings, [other, validations_topic(other)])
            except KafkaProblem as refusal:
                # Kafka is there and says no, so trying again would not help.
                raise AspectError(str(refusal)) from refusal

    async def _save(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)
        await self._tenure.confirm()
        await self._cluster.send([post(REPLAY, self._state)])
        faults.reach("replay-checkpoint")

    async def _open_phase(self) -> None:
        first = self._state.phase == "spellings"
        inputs = (topics.LABELS, topics.LISTINGS) if first else (topics.LISTINGS,)
        ranges, warnings = await find_ranges(self._cluster, inputs, self._state.since)
        # Or a record could be replayed before it was ever taken in.
        await self._cluster.catch_up()
        total = sum(end - start for start, end in ranges.values())
        await self._save(
            ranges=ranges, done=0, total=total, warnings=warnings if first else self._state.warnings
        )

    async def _order_work(self) -> None:
        for name, (start, end) in (self._state.ranges or {}).items():
            topic, number = place_of(name)
            pieces = scan(self._context.settings, {self._cluster.partition(topic, number): (start, end)})
            async with aclosing(pieces):
                async for _, records, position in pieces:
                    await self._wait_for_room(_WORK[topic])
                    await self._cluster.send(filter(None, (self._order(topic, r) for r in records)))
                    ranges = (self._state.ranges or {}) | {name: (position, end)}
                    left = sum(last - first for first, last in ranges.values())
                    await self._save(ranges=ranges, done=self._state.total - left)

    async def _wait_for_room(self, work: str) -> None:
        board, extents = self._cluster.board, await self._cluster.extents(work)
        window = WINDOW * max(len(live_workers(board)), 1)
        await self._cluster.until(lambda: sum(lags(board, extents).values()) < window)
        await self._tenure.confirm()

    def _order(self, topic: str, record: ConsumerRecord) -> Outgoing | None:
        state, op = self._state, _OPS[self._state.phase]
        try:
            id, domain = identify(topic, record)
        except BadRecordError:
            return None
        if domain is None:
            wanted = op is Op.SPELL
        elif op is Op.COUNT:
            wanted = domain in state.orthographies
        else:
            wanted = state.domain in (None, domain)
        chunks = state.orthographies.get(domain or "", ())
        ticket = Ticket(
            op, Position.of(record), record.key, chunks, state.to_topic if op is Op.EMIT else None
        )
        return order(_WORK[topic], id, ticket, record.value) if wanted else None

    async def _close_phase(self) -> None:
        state, known = self._state, self._context.domains()
        domains = sorted(domain for domain in known if state.domain in (None, domain))
        orthographies, versions = {}, dict(state.versions)
        if state.phase == "spellings" and state.domain is not None and not domains:
            raise unknown_domain(state.domain, known)
        for domain in domains:
            if state.phase == "spellings":
                key = "orthography-" + hashlib.sha256(domain.encode()).hexdigest()[:32]
                packed = await self._induction.orthography(self._tenure, domain)
                orthographies[domain] = tuple(await model_store.write_chunks(self._cluster, key, packed))
            elif state.phase == "counts" and (
                entry := await self._induction.make(self._tenure, domain, "replay")
            ):
                versions[domain] = entry.version
        await self._save(
            phase=_NEXT[state.phase], ranges=None, orthographies=orthographies, versions=versions
        )
