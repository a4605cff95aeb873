"""The leader makes models when they are due or asked for. Labels have a loop of their own."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable
from contextlib import suppress

from aspectmodels.core.errors import AspectError
from aspectstream import topics
from aspectstream.cluster import model_store
from aspectstream.cluster.status import unknown_domain
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.leader import frequencies
from aspectstream.leader.inducer import Inducer
from aspectstream.leader.making import Made, Maker
from aspectstream.leader.schedule import Action, Schedule
from aspectstream.leader.tidying import erase_domain, trim_work
from aspectstream.runtime.context import Context
from aspectstream.runtime.duties import together
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import post
from aspectstream.state.catalogue import Origin, Version, orthography_key
from aspectstream.state.control import Answer, Report, Request, RowTally, TableLoss

TICK_SECONDS = 0.2
# From here on an induction takes longer than a process does to start, so one is kept ready for labels.
LABELLER_LISTINGS = 1000

log = logging.getLogger(__name__)


class Induction:
    """It outlasts rebalances, so that they do not reset its clocks. `errors` is by domain."""

    def __init__(self, context: Context) -> None:
        self.maker = Maker(context)
        self.errors: dict[str, str] = {}
        # The domain that is being induced.
        self.under_way: str | None = None
        self._context = context
        self._cluster = context.cluster
        self._schedules: dict[str, Schedule] = defaultdict(Schedule)

    async def run(self, tenure: Tenure) -> None:
        await _prepare(self.maker.inducer)
        await together(self._keep_inducing(tenure), self._keep_relabelling(tenure))

    async def make(self, tenure: Tenure, domain: str, origin: Origin) -> Version | None:
        """By induction. None if the domain is gone, or if nothing had changed and nobody asked."""
        async with self.maker.inducing:
            if not self._exists(domain):
                return None
            rewrite = origin == "replay" or self._schedules[domain].backoffs["induce"].failures > 0
            self.under_way = domain
            try:
                made = await self._attempt(
                    domain, "induce", self.maker.induce(tenure, domain, origin, rewrite=rewrite)
                )
            finally:
                self.under_way = None
        return made.entry if made and made.new else None

    async def orthography(self, tenure: Tenure, domain: str) -> tuple[int, ...] | None:
        """The offsets of its chunks in the models topic, or None if the domain is gone."""
        async with self.maker.inducing:
            if not self._exists(domain):
                return None
            packed = await self.maker.orthography(tenure, domain)
            return tuple(await model_store.write_chunks(self._cluster, orthography_key(domain), packed))

    async def _keep_inducing(self, tenure: Tenure) -> None:
        answers = {"induce": self._answer, "remove": self._remove}
        while True:
            board = self._cluster.board
            for name, request in list(board.all(Request).items()):
                if request.action in answers and name not in board.all(Answer):
                    await self._cluster.send(
                        [post(name, await answers[request.action](tenure, request.subject))]
                    )
                    await self._cluster.sync()
            if domain := self._next_to_induce():
                with suppress(InductionFailed):
                    await self.make(tenure, domain, "induction")
            else:
                await self._tick_or_request()

    async def _tick_or_request(self) -> None:
        known = set(self._cluster.board.all(Request))
        with suppress(TimeoutError):
            async with asyncio.timeout(TICK_SECONDS):
                await self._cluster.until(lambda: self._cluster.board.all(Request).keys() - known)

    async def _keep_relabelling(self, tenure: Tenure) -> None:
        maker = self.maker
        while True:
            async with maker.publishing:
                tallies = self._tallies()
                if self._needs_labeller(tallies or {}):
                    await _prepare(maker.labeller)
                if tallies is not None and (domain := self._next_to_relabel(tallies)):
                    schedule, latest = self._schedules[domain], self._cluster.catalogue.latest(domain)
                    with suppress(InductionFailed):
                        if not await self._attempt(
                            domain, "relabel", maker.relabel(tenure, domain, schedule.basis)
                        ):
                            schedule.unusable = latest.key if latest else None
                    continue
            await asyncio.sleep(TICK_SECONDS)

    async def _attempt(self, domain: str, action: Action, making: Awaitable[Made | None]) -> Made | None:
        schedule, started = self._schedules[domain], time.monotonic()
        try:
            made = await making
        except KafkaProblem:
            raise
        except AspectError as error:
            self.errors[domain] = str(error)
            self._context.metrics.count_induction_failure()
            wait = schedule.backoffs[action].failed(time.monotonic())
            log.error("Induction of '%s' failed, and is tried again in %.0f s. %s", domain, wait, error)
            raise InductionFailed(f"Induction of '{domain}' failed. {error}") from error
        if made:
            entry = made.entry
            schedule.succeeded(action, made.basis, entry.key if entry else None, started, time.monotonic())
            if not schedule.backoffs["induce"].failures:
                self.errors.pop(domain, None)
            self._context.metrics.observe_induction(took := time.monotonic() - started)
            if entry and made.new:
                log.info("Made version %d of '%s' in %.1f s (%s).", entry.version, domain, took, entry.origin)
        return made

    async def _answer(self, tenure: Tenure, domain: str | None) -> Answer:
        domains = self._context.domains()
        if domain is None and not domains:
            return Answer(time.time(), error="There is nothing to induce from. Publish listings or labels.")
        if domain is not None and domain not in domains and not self._induced(domain):
            return Answer(time.time(), error=str(unknown_domain(domain, domains)))
        versions, errors = {}, []
        for name in sorted(domains) if domain is None else [domain]:
            try:
                if entry := await self.make(tenure, name, "request"):
                    versions[name] = entry.version
            except InductionFailed as error:
                errors.append(str(error))
        return Answer(time.time(), versions, error=" ".join(errors[:5]) or None)

    async def _remove(self, tenure: Tenure, domain: str | None) -> Answer:
        assert domain is not None
        async with self.maker.inducing, self.maker.publishing:
            # This also has each owner drop its frequency table.
            _, tally = await frequencies.flush(self._cluster, tenure, domain, rewrite=True)
            if tally.rows or domain in self._context.labels.partitions[0].tallies:
                error = f"Records of '{domain}' are still arriving. Stop their producer, then try again."
                return Answer(time.time(), error=error)
            await tenure.confirm()
            await erase_domain(self._cluster, domain)
            self.maker.forget(domain)
            for kept in (self._schedules, self.errors):
                kept.pop(domain, None)
        await trim_work(self._context, tenure)
        return Answer(time.time())

    def _needs_labeller(self, tallies: dict[str, RowTally]) -> bool:
        labelled = self._context.labels.partitions[0].tallies
        return any(
            tally.rows >= LABELLER_LISTINGS and (labelled or domain == self.under_way)
            for domain, tally in tallies.items()
        )

    def _exists(self, domain: str) -> bool:
        """Ask while holding `inducing`, as a removal may have had the lock first."""
        return domain in self._context.domains() or self._cluster.catalogue.latest(domain) is not None

    def _induced(self, domain: str) -> bool:
        latest = self._cluster.catalogue.latest(domain)
        return latest is not None and not latest.held

    def _tallies(self) -> dict[str, RowTally] | None:
        """None while no model should be made."""
        board, numbers = self._cluster.board, range(self._cluster.sizes[topics.LISTINGS_WORK])
        if any(f"{topics.LISTINGS_WORK}/{number}" not in board.all(Report) for number in numbers):
            return None
        # A model of what is left would replace a good one.
        return None if board.all(TableLoss) else board.tallies(topics.LISTINGS_WORK)

    def _next_to_induce(self) -> str | None:
        if (tallies := self._tallies()) is None:
            return None
        catalogue, replay, now = self._cluster.catalogue, self._cluster.replay(), time.monotonic()
        queue = []
        for domain in self._context.domains() | catalogue.domains():
            tally, latest = tallies.get(domain, RowTally()), catalogue.latest(domain)
            found = self.maker.basis(domain, tally)
            recounting = self._cluster.board.outdated(domain).pending > 0
            turn = self._schedules[domain].induction_turn(
                now, found, tally.rows, latest, self._context.settings, recounting=recounting
            )
            replayed = replay and replay.running and replay.domain in (None, domain)
            # A replay is about to induce, and only a first model cannot wait for it.
            if turn and not (replayed and latest):
                queue.append((turn, domain))
        return min(queue)[1] if queue else None

    def _next_to_relabel(self, tallies: dict[str, RowTally]) -> str | None:
        catalogue, now, queue = self._cluster.catalogue, time.monotonic(), []
        for domain in self._context.labels.partitions[0].tallies.keys() | catalogue.domains():
            labels, listings = self.maker.labels(domain), tallies.get(domain, RowTally()).rows
            if turn := self._schedules[domain].relabelling_turn(
                now, labels, listings, catalogue.latest(domain)
            ):
                queue.append((turn, domain))
        return min(queue)[1] if queue else None


async def _prepare(process: Inducer) -> None:
    """Its first job reports what keeps it from starting."""
    with suppress(AspectError):
        await process.start()


class InductionFailed(AspectError):
    """Already logged and counted, and due to be tried again."""
