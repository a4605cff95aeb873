"""What the command line and the dashboard ask of a cluster. It all goes through Kafka."""

import asyncio
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

import orjson

from aspectmodels.core.errors import AspectError
from aspectmodels.core.records import parse_label
from aspectmodels.storage.model import DomainModel
from aspectstream import topics
from aspectstream.cluster import model_store
from aspectstream.cluster.epochs import unrecorded
from aspectstream.cluster.link import Link
from aspectstream.cluster.regressions import acceptance
from aspectstream.cluster.replay_plan import ReplayPlan, check_destination, check_domain, covers, preview
from aspectstream.cluster.status import (
    CONSUMED,
    ReplayStatus,
    Status,
    counted_once,
    lags,
    live_workers,
    serving_version,
    stages_behind,
    summarise,
)
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.state.board import erase, post
from aspectstream.state.catalogue import Version, pin_message
from aspectstream.state.control import REPLAY, Answer, Replay, ReplayStop, Request
from aspectstream.topics import Outgoing
from aspectstream.wire.decoding import check_size
from aspectstream.wire.deleting import Input
from aspectstream.wire.keys import key_of

STATUS_SECONDS = 12
# Intake has reported by then what it had passed on.
HANDOVER_SECONDS = 0.5
# A worker that was started a moment ago has not said so yet.
NO_WORKER_SECONDS = 12


class Cluster(Link):
    async def status(self) -> Status:
        try:
            async with asyncio.timeout(STATUS_SECONDS):
                await self.sync()
                await self.listen()
                board = self.board.copy()
                extents = await self.extents(*CONSUMED, topics.DEAD_LETTERS)
                if all(stages_behind(board, extents)):
                    await asyncio.sleep(HANDOVER_SECONDS)
                    board = self.board.copy()
                    extents = counted_once(board, extents, await self.extents(*CONSUMED, topics.DEAD_LETTERS))
        except TimeoutError:
            raise KafkaProblem(
                f"Kafka at {self.settings.broker} did not answer in {STATUS_SECONDS} s: check that it is up."
            ) from None
        for name, incarnation in unrecorded(board, self.shapes, extents).items():
            board.put(name, incarnation)
        return summarise(board, self.catalogue, extents, self.settings.prefix)

    async def catch_up(
        self, progress: Callable[[int], None] = lambda _: None, *, in_worker: bool = False
    ) -> None:
        """Wait until all that was published before this call is in the tables.

        A worker knows that one is running, also while a broker's restart keeps heartbeats away.
        """
        until = self.until if in_worker else self.until_workers
        for names in (CONSUMED[:2], CONSUMED[2:]):
            board = self.board.copy()
            extents = await self.extents(*names)
            epochs = {name: new.epoch for name, new in unrecorded(board, self.shapes, extents).items()}

            def caught_up(extents: Any = extents, epochs: Any = epochs) -> bool:
                progress(left := sum(lags(self.board, extents).values()))
                return not left and all(self.board.epoch(name) >= epoch for name, epoch in epochs.items())

            await until(caught_up)

    async def until_workers(self, condition: Callable[[], object]) -> None:
        """Wait for something that only a worker can bring about."""
        seen = time.monotonic()
        while not condition():
            if live_workers(self.board):
                seen = time.monotonic()
            elif time.monotonic() - seen > NO_WORKER_SECONDS:
                raise AspectError(
                    "No worker is running: start one with `aspectstream worker`, or check --prefix."
                )
            await self.changed()

    async def wait_for_a_worker(self) -> None:
        await self.until_workers(lambda: live_workers(self.board))

    def versions(self, domain: str) -> list[Version]:
        return self.catalogue.versions(domain) or self.catalogue.versions(self.router().named(domain))

    def version(self, domain: str, number: int | None = None) -> Version:
        """With no number, the one that serves."""
        kept = self.versions(domain)
        if not kept:
            known = ", ".join(sorted(self.catalogue.domains()))
            remedy = f"These have one: {known}." if known else "Publish listings, or import a model."
            raise AspectError(f"The domain '{domain}' has no model. {remedy}")
        if number is None:
            return serving_version(self.board, self.catalogue, kept[-1].domain) or kept[-1]
        if found := next((entry for entry in kept if entry.version == number), None):
            return found
        numbers = ", ".join(str(entry.version) for entry in kept)
        raise AspectError(f"The domain '{domain}' has no version {number}. These are kept: {numbers}.")

    async def model(self, domain: str, version: int | None = None) -> DomainModel:
        return await model_store.load(self, self.version(domain, version))

    async def induce(self, domain: str | None = None) -> list[Version]:
        """Return the new versions, once every worker has seen them."""
        answer = await self._ask(Request("induce", domain and self.router().named(domain), time.time()))
        await self.sync()
        await self._until_served(*answer.versions)
        return [self.version(name, number) for name, number in sorted(answer.versions.items())]

    async def import_model(self, domain: str, model: DomainModel) -> Version:
        domain = self.router().named(domain)
        packed = model_store.Packed.of(domain, model)
        while True:
            number = self.catalogue.next_number(domain)
            if entry := await model_store.publish(self, domain, number, packed, "import", held=True):
                await self._until_served(domain)
                return entry

    async def pin(self, domain: str, version: int) -> None:
        await self.model(domain, version)
        await self._set_pin(domain := self.version(domain).domain, version)
        await self.send([acceptance(domain, version)])

    async def unpin(self, domain: str) -> None:
        await self._set_pin(self.version(domain).domain, None)

    async def preview_replay(self, domain: str | None = None, since: float | None = None) -> ReplayPlan:
        return await preview(self, domain and self.router().named(domain), since)

    async def start_replay(
        self, domain: str | None = None, since: float | None = None, to_topic: str | None = None
    ) -> ReplayStatus:
        """Return once it is on record; the leader does the work. It joins one that covers as much."""
        check_destination(to_topic, self.settings)
        await self.wait_for_a_worker()
        domain = domain and self.router().named(domain)
        await check_domain(self, domain)
        await self.sync()
        replay = Replay(uuid.uuid4().hex, time.time(), domain, since, to_topic)
        if (current := self.replay()) and current.running:
            if covers(current, replay):
                return ReplayStatus.of(current)
            raise AspectError(
                "Another replay is running, and does not cover this one. Follow it with "
                "`aspectstream status` and then try again, or end it with `replay --cancel`."
            )
        await self.send([post(REPLAY, replay)])
        await self.sync()
        return ReplayStatus.of(replay)

    async def cancel_replay(self) -> ReplayStatus:
        await self.sync()
        if not (replay := self.replay()) or not replay.running:
            raise AspectError("No replay is running, so there is none to cancel.")
        stop = ReplayStop(replay.id)
        await self.send([post(REPLAY, stop)])
        await self.listen()

        def running() -> bool:
            return bool((latest := self.replay()) and latest.id == replay.id and latest.running)

        await self.until(lambda: not running() or not live_workers(self.board))
        if running():
            await self.send([post(REPLAY, stop.applied(replay))])
            await self.sync()
        return ReplayStatus.of(self.replay() or replay)

    async def fail_replay(self, error: str) -> None:
        """Have the leader end the running replay, if nobody has yet."""
        if (replay := self.replay()) and replay.running and not self.board.stop_of(replay):
            await self.send([post(REPLAY, ReplayStop(replay.id, error))])
            await self.sync()

    def replay(self) -> Replay | None:
        return self.board.all(Replay).get(REPLAY)

    async def publish_label(self, record: Mapping[str, Any]) -> None:
        value = orjson.dumps(record)
        check_size(None, value)
        await self.send([Outgoing(topics.LABELS, key_of(parse_label(record).id), value)])

    async def withdraw_label(self, id: str | int) -> None:
        await Input(self.settings, topics.LABELS).delete({str(id).encode()})

    async def remove_domain(self, domain: str) -> None:
        """Return once no worker holds its model."""
        await self._ask(Request("remove", domain, time.time()))
        await self.sync()
        await self._until_served(domain)

    async def locate(self, id: str) -> tuple[int, int] | None:
        """The partition and offset, in `listings`, of an id's live version."""
        return (await self._ask(Request("locate", id.strip(), time.time()))).place

    async def _ask(self, request: Request) -> Answer:
        await self.wait_for_a_worker()
        name = uuid.uuid4().hex
        await self.send([post(name, request)])
        await self.until_workers(lambda: name in self.board.all(Answer))
        answer = self.board.all(Answer)[name]
        await self.send([erase(name, Request), erase(name, Answer)])
        if answer.error:
            raise AspectError(answer.error)
        return answer

    async def _set_pin(self, domain: str, version: int | None) -> None:
        await self.send([pin_message(domain, version)])
        await self.sync()
        await self._until_served(domain)

    async def _until_served(self, *domains: str) -> None:
        def served(domain: str) -> bool:
            return all(
                worker.models.get(domain)
                == next(
                    (v.version for v in self.catalogue.preferred(domain) if v.key not in worker.refused), None
                )
                for worker in live_workers(self.board)
                if worker.state == "running"
            )

        await self.listen()
        await self.until(lambda: all(map(served, domains)))
