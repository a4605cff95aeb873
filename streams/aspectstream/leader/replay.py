"""Replay: the leader reads the inputs three times, and the owners of the ids do the work.

Spellings give the orthography; counts under it give the model; events under that model follow.
An owner acts only on a record that is still its id's live version, so an older one overwrites nothing.
"""

import logging
import time
from contextlib import aclosing

from aiokafka import ConsumerRecord
from msgspec.structs import replace

from aspectmodels.core.domains import find_domain
from aspectmodels.core.errors import AspectError
from aspectstream import faults, topics
from aspectstream.cluster.domains import DomainRouter
from aspectstream.cluster.replay_plan import find_ranges, place_of
from aspectstream.cluster.status import lags, live_workers, unknown_domain
from aspectstream.kafka.connection import check_connection
from aspectstream.kafka.preflight import prepare_outputs
from aspectstream.kafka.problems import KafkaProblem, TopicRefusal
from aspectstream.kafka.transfer import scan
from aspectstream.leader.induction import Induction
from aspectstream.runtime.context import Context
from aspectstream.runtime.duties import first_of
from aspectstream.runtime.reading import entries
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import erase, post
from aspectstream.state.control import REPLAY, Phase, Replay, TableLoss
from aspectstream.state.versions import Position
from aspectstream.state.work import Op, Ticket, order
from aspectstream.topics import Outgoing, validations_topic
from aspectstream.wire.decoding import Entry, pairs

# Live listings queue behind what a replay has ordered, so it orders only this much a worker ahead.
WINDOW = 1500
PROGRESS_SECONDS = 1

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
        self._first: Phase = "spellings" if context.settings.restores_case else "counts"

    @property
    def _op(self) -> Op:
        phase = self._state.phase
        return Op.SPELL if phase == self._first else Op.COUNT if phase == "counts" else Op.EMIT

    async def finish(self) -> None:
        try:
            await first_of(self._run(), self._cluster.until(lambda: self._cluster.board.stop_of(self._state)))
        except AspectError as error:
            if isinstance(error, KafkaProblem) and not isinstance(error, TopicRefusal):
                raise
            self._state = replace(self._state, phase="failed", error=str(error))
        if self._state.running and (stop := self._cluster.board.stop_of(self._state)):
            self._state = stop.applied(self._state)
        if self._state.error:
            log.error("Replay ended early. %s", self._state.error)
        else:
            log.info("Replay is done.")
            await self._clear_losses()
        await self._save()

    async def _run(self) -> None:
        await self._prepare_destination()
        if self._state.phase == "spellings" != self._first:
            self._state = replace(self._state, phase=self._first, ranges=None)
        while self._state.running:
            log.info("Replay is at its %s.", self._state.phase)
            if self._state.ranges is None:
                await self._open_phase()
            if any(self._state.epochs.get(name, 0) != epoch for name, epoch in self._tenure.epochs.items()):
                raise AspectError("An input topic was made again meanwhile. Start the replay again.")
            await self._order_work()
            await self._wait_for_work(0)
            await self._save()
            await self._close_phase()
            if self._state.running:
                await self._save(done=0)

    async def _prepare_destination(self) -> None:
        if other := self._state.to_topic:
            await check_connection(self._context.settings)
            try:
                await prepare_outputs(self._context.settings, [other, validations_topic(other)])
            except KafkaProblem as refusal:
                raise TopicRefusal(str(refusal)) from refusal

    async def _clear_losses(self) -> None:
        if self._state.domain is None and self._state.since is None:
            losses = self._cluster.board.all(TableLoss).items()
            await self._cluster.send(
                [erase(name, TableLoss) for name, loss in losses if loss.replay != self._state.id]
            )

    async def _save(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)
        await self._tenure.confirm()
        await self._cluster.send([post(REPLAY, self._state)])
        faults.reach("replay-checkpoint")

    async def _open_phase(self) -> None:
        first = self._state.phase == self._first
        inputs = (topics.LABELS, topics.LISTINGS) if first else (topics.LISTINGS,)
        ranges, warnings = await find_ranges(self._cluster, inputs, self._state.since)
        # Or a record could be replayed before it was ever taken in.
        await self._cluster.catch_up(in_worker=True)
        total = sum(end - start for start, end in ranges.values())
        await self._save(
            ranges=ranges,
            epochs=dict(self._tenure.epochs),
            done=0,
            total=total,
            warnings=warnings if first else self._state.warnings,
        )

    async def _order_work(self) -> None:
        for name, (start, end) in (self._state.ranges or {}).items():
            topic, number = place_of(name)
            pieces = scan(self._context.settings, {self._cluster.partition(topic, number): (start, end)})
            async with aclosing(pieces):
                async for _, records, position in pieces:
                    await self._wait_for_work(WINDOW * max(len(live_workers(self._cluster.board)), 1))
                    orders = await self._orders(topic, records)
                    await self._tenure.confirm()
                    await self._cluster.send(orders)
                    await self._save(ranges=(self._state.ranges or {}) | {name: (position, end)})

    async def _wait_for_work(self, allowed: int) -> None:
        """Until no more than so many orders are outstanding. Only those carried out count as progress."""
        cluster, saved = self._cluster, time.monotonic()
        extents = await cluster.extents(*_WORK.values())
        ordered = self._state.total - sum(end - start for start, end in (self._state.ranges or {}).values())
        while True:
            outstanding = sum(lags(cluster.board, extents).values())
            done = max(self._state.done, ordered - outstanding)
            if outstanding <= allowed:
                self._state = replace(self._state, done=done)
                return
            if done > self._state.done and time.monotonic() - saved > PROGRESS_SECONDS:
                await self._save(done=done)
                saved = time.monotonic()
            await cluster.changed()

    async def _orders(self, topic: str, records: list[ConsumerRecord]) -> list[Outgoing]:
        versioned = self._op is Op.SPELL
        found = await entries(self._context, self._tenure, topic, pairs(records), versioned=versioned)
        accepted = ((r, entry) for r, entry in zip(records, found, strict=True) if isinstance(entry, Entry))
        router = self._context.router()
        return [wanted for own in accepted if (wanted := self._order(topic, *own, router))]

    def _order(
        self, topic: str, record: ConsumerRecord, entry: Entry, router: DomainRouter
    ) -> Outgoing | None:
        state, op, domain = self._state, self._op, router.domain_of(entry.record) if entry.record else None
        if domain is None:
            wanted = op is Op.SPELL
        elif op is Op.COUNT:
            wanted = domain in state.orthographies
        else:
            wanted = state.domain is None or router.covers(state.domain, entry.record)
        chunks = state.orthographies.get(domain or "", ())
        ((key, value),) = pairs([record])
        ticket = Ticket(
            op,
            Position.of(record),
            key,
            chunks,
            state.to_topic if op is Op.EMIT else None,
            self._tenure.epochs[topic],
            entry.revision,
        )
        return order(_WORK[topic], entry.id, ticket, value if domain else None) if wanted else None

    async def _close_phase(self) -> None:
        state, known = self._state, self._context.domains()
        wanted = state.domain and find_domain(state.domain, known)
        domains = sorted(domain for domain in known if wanted in (None, domain))
        orthographies, versions = {}, dict(state.versions)
        if state.phase == self._first and state.domain is not None and not domains:
            raise unknown_domain(state.domain, known)
        for domain in domains:
            if state.phase == "spellings":
                if chunks := await self._induction.orthography(self._tenure, domain):
                    orthographies[domain] = chunks
            elif state.phase == "counts" and (
                entry := await self._induction.make(self._tenure, domain, "replay")
            ):
                versions[domain] = entry.version
        self._state = replace(
            state, phase=_NEXT[state.phase], ranges=None, orthographies=orthographies, versions=versions
        )
