"""One worker: its start, its duties while it holds partitions, its health, and its end."""

import asyncio
import logging
import os
import signal
import socket
import sqlite3
import threading
import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial

from aspectmodels.batches import collect_garbage_seldom
from aspectmodels.core.errors import AspectError
from aspectmodels.core.overrides import load_overrides
from aspectmodels.core.records import Listing
from aspectmodels.pipeline import Extractor, Outcome
from aspectmodels.storage.model import DomainModel
from aspectstream import topics
from aspectstream.agents import upkeep
from aspectstream.agents.refresh import Refresher, stale_listings
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.epochs import record_epochs, unrecorded
from aspectstream.cluster.regressions import versions_to_pin
from aspectstream.cluster.source import announce_source, check_source
from aspectstream.cluster.status import CONSUMED, Watermarks, lags
from aspectstream.engine.app import add_agents, create_app, create_lane
from aspectstream.kafka.creation import used_topics
from aspectstream.kafka.preflight import prepare_topics
from aspectstream.kafka.problems import KafkaProblem, explained
from aspectstream.leader import tidying
from aspectstream.leader.induction import Induction
from aspectstream.leader.missing_facets import MissingFacets
from aspectstream.leader.regressions import FacetWatch
from aspectstream.leader.replay import run_replays
from aspectstream.logs import configure_logging
from aspectstream.metrics import Metrics
from aspectstream.runtime.context import Context
from aspectstream.runtime.duties import patiently, together
from aspectstream.runtime.notices import Notices
from aspectstream.runtime.process import tune_for_threads
from aspectstream.runtime.reading import awaits_registry
from aspectstream.runtime.serving import Serving
from aspectstream.runtime.tenure import Fenced, Tenure
from aspectstream.runtime.topic_watch import TopicWatch
from aspectstream.settings import Settings
from aspectstream.state.board import Board, erase, post
from aspectstream.state.control import Heartbeat, WorkerState
from aspectstream.state.partition import use_scratch_folder
from aspectstream.web.host import Apply
from aspectstream.web.server import serve

HEARTBEAT_SECONDS = 1.0
WATCH_SECONDS = 5
STUCK_SECONDS = 120
STOP_SECONDS = 12
GOODBYE_SECONDS = 3

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, cluster: Cluster, notices: Notices) -> None:
        self.cluster = cluster
        self.settings = settings = cluster.settings
        self.metrics = Metrics()
        self.id = f"{socket.gethostname()}-{os.getpid()}-{uuid.uuid4().hex[:4]}"
        self._started = self._heard = self._advanced = time.time()
        self._app = app = create_app(settings)
        self._context = Context(
            settings,
            cluster,
            self.metrics,
            notices,
            Serving(cluster, self.metrics, load_overrides(settings.overrides) if settings.overrides else {}),
            create_lane(app, "listings", topics.LISTINGS_WORK, topics.LISTINGS_TABLE),
            create_lane(app, "labels", topics.LABELS_WORK, topics.LABELS_TABLE),
        )
        self._induction = Induction(self._context)
        self._missing_facets = MissingFacets(self._context, self._induction.maker.overrides)
        self._refresher = Refresher(self._context, lambda domain: domain == self._induction.under_way)
        self._loaded = False
        add_agents(app, self._context)
        app.during_tenure = self._hold
        app.epochs = partial(patiently, partial(record_epochs, cluster))

    def problem(self) -> str | None:
        """Why this worker should be restarted."""
        if (silence := time.time() - self._heard) > STUCK_SECONDS:
            return f"Kafka has not answered for {silence:.0f} s. Check the brokers and the network."
        if (stall := time.time() - self._advanced) > STUCK_SECONDS:
            return f"Work is waiting, but nothing was finished for {stall:.0f} s. Restart this worker."
        return None

    def not_ready(self) -> str | None:
        return {"starting": "Loading models.", "recovering": "Joining the group and restoring tables."}.get(
            self._state
        )

    async def analyse(self, listings: Sequence[Listing]) -> list[Outcome]:
        """Under the serving models, with nothing published or counted."""
        serving = self._context.serving
        outcomes = {}
        for domain in {listing.domain for listing in listings}:
            own = [listing for listing in listings if listing.domain == domain]
            outcomes[domain] = iter(await serving.run(serving[domain].extractor.process, own))
        return [next(outcomes[listing.domain]) for listing in listings]

    async def doubts(self, domain: str, listings: Sequence[Listing]) -> list[float]:
        """How much each would teach the serving model, as an example."""
        serving = self._context.serving
        return await serving.run(serving[domain].extractor.doubts, listings)

    async def applying(self, model: DomainModel) -> Apply:
        """Like `analyse`, under a model that need not serve."""
        serving, min_score = self._context.serving, self.cluster.settings.min_score
        extractor = await asyncio.to_thread(
            Extractor, model, serving.analyser, version=0, min_score=min_score
        )
        return lambda listings: serving.run(extractor.process, listings)

    async def run(self) -> None:
        """Until cancelled, or until something fails."""
        try:
            retries = self._context.serving.pipelines.retry()
            await together(self._beat(), self._stream(), patiently(self._swap_models), self._watch(), retries)
        except Exception:
            if self._app.tenure:
                self._app.tenure.abandon()
            raise
        finally:
            # Faust's thread, or a stuck analysis, would keep the process alive.
            last_resort = threading.Timer(2 * STOP_SECONDS, _give_up)
            last_resort.daemon = True
            last_resort.start()
            with suppress(TimeoutError):
                async with asyncio.timeout(STOP_SECONDS):
                    await self._leave()

    @property
    def _tenure(self) -> Tenure | None:
        tenure = self._app.tenure
        return tenure if tenure and tenure.active else None

    @property
    def _state(self) -> WorkerState:
        return "running" if self._tenure else "recovering" if self._loaded else "starting"

    def _owned(self, topic: str) -> list[int]:
        return tenure.partitions(self._context.topic(topic)) if (tenure := self._tenure) else []

    async def _stream(self) -> None:
        await self.analyse([Listing("", "This loads the language pipeline.")])
        await self._context.serving.refresh()
        collect_garbage_seldom()
        self._loaded = True
        await self._app.run_until_failure()

    async def _hold(self, tenure: Tenure) -> None:
        context, leader = self._context, bool(self._owned(topics.LABELS_WORK))
        partitions = self._owned(topics.LISTINGS_WORK)
        log.info("Ready, with partitions %s%s.", partitions, ", as the leader" if leader else "")
        duties: list[Callable[[Context, Tenure], Awaitable[None]]] = [
            upkeep.report,
            upkeep.answer,
            upkeep.sweep,
        ]
        if self.settings.refresh_rate:
            duties.append(lambda _, tenure: self._refresher.run(tenure))
        if leader:
            duties += [tidying.prune, tidying.keep_trimming, partial(run_replays, induction=self._induction)]
            duties.append(lambda _, tenure: self._induction.run(tenure))
            watch = FacetWatch(context, lambda: self._induction.under_way is not None)
            duties.append(lambda _, tenure: watch.run(tenure))
        else:
            self._induction.errors.clear()
            await self._induction.maker.stop()
        try:
            await patiently(partial(upkeep.check_tables, context))
            await together(*(patiently(partial(duty, context, tenure)) for duty in duties))
        except Fenced:
            log.warning("This worker was away too long and lost its partitions. It joins the group again.")

    async def _leave(self) -> None:
        await self._app.end_tenure()
        await self._induction.maker.stop()
        with suppress(Fenced, AspectError, TimeoutError):
            async with asyncio.timeout(GOODBYE_SECONDS):
                await self.cluster.send([erase(self.id, Heartbeat)])
                if self._app.tenure:
                    await upkeep.post_reports(self._context, self._app.tenure)
        await self._app.stop()

    async def _swap_models(self) -> None:
        while True:
            await self.cluster.changed()
            await self._context.serving.refresh()

    async def _beat(self) -> None:
        """Every second, and at once when something that a command may wait for has changed."""
        serving, last, sent = self._context.serving, None, 0.0
        while True:
            now, models = time.time(), {name: entry.version for name, entry in serving.entries.items()}
            summary = (self._state, models, serving.refused(), dict(self._induction.errors))
            if summary != last or abs(now - sent) >= HEARTBEAT_SECONDS:
                heartbeat = Heartbeat(
                    id=self.id,
                    state=summary[0],
                    leader=bool(self._owned(topics.LABELS_WORK)),
                    partitions=self._owned(topics.LISTINGS_WORK),
                    started=self._started,
                    time=now,
                    expires=now + self.settings.session_timeout,
                    models=models,
                    refused=summary[2],
                    errors=summary[3],
                    problem=self.problem(),
                    activity=self.metrics.activity(),
                    warnings=self._warnings(),
                )
                await self.cluster.send([post(self.id, heartbeat)])
                last, sent, self._heard = summary, now, time.time()
            await asyncio.sleep(HEARTBEAT_SECONDS / 10)

    def _warnings(self) -> list[str]:
        warnings = self._context.notices.current()
        if self._loaded:
            warnings += self._context.serving.warnings()
        if self._owned(topics.LABELS_WORK):
            warnings += self._missing_facets.warnings()
        return warnings

    async def _watch(self) -> None:
        """The topics, and the lag in them."""
        used = {name: own for name, own in self.cluster.shapes.items() if name in used_topics(self.settings)}
        watch = TopicWatch(self.settings, used, self._context.notices)
        moved: dict[str, tuple[object, float]] = {}
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            board, tenure = self.cluster.board.copy(), self._tenure
            try:
                async with asyncio.timeout(WATCH_SECONDS):
                    extents = await self.cluster.extents(*CONSUMED)
            except (KafkaProblem, TimeoutError):
                continue
            watch.check(self.cluster.shapes)
            check_source(self.cluster)
            for name in topics.INPUTS:
                self._context.notices.forget_before(self._context.topic(name), board.epoch(name))
            if tenure and tenure.active and self._reads_a_former_topic(tenure, board, extents):
                log.warning("An input topic was made again, and will be read from its start.")
                tenure.active = False
                await self._app.rejoin()
            behind = lags(self.cluster.board, extents)
            own = {(topic, n): lag for (topic, n), lag in behind.items() if n in self._owned(topic)}
            self.metrics.set_lag({(self._context.topic(topic), n): lag for (topic, n), lag in own.items()})
            self.metrics.set_table_sizes(self._table_sizes())
            self.metrics.set_stale(stale_listings(self._context))
            self.metrics.set_versions_to_pin(versions_to_pin(board, self.cluster.catalogue))
            # A restart would not bring the registry back.
            lagging = {topic for (topic, _), lag in own.items() if lag and not awaits_registry(self._context)}
            now, marks = time.time(), self._marks(lagging)
            moved = {
                name: moved[name] if moved.get(name, (None,))[0] == mark else (mark, now)
                for name, mark in marks.items()
            }
            self._advanced = min((since for _, since in moved.values()), default=now)

    def _reads_a_former_topic(self, tenure: Tenure, board: Board, extents: Watermarks) -> bool:
        changed = unrecorded(board, self.cluster.shapes, extents)
        return any(
            (changed[name].epoch if name in changed else board.epoch(name)) > epoch
            for name, epoch in tenure.epochs.items()
        )

    def _marks(self, lagging: set[str]) -> dict[str, object]:
        """For each thing that has work waiting, a value that changes as it advances."""
        if self._state == "recovering":
            restored = [part.restored for lane in self._context.lanes for part in lane.partitions.values()]
            return {"recovery": (self._app.rebalancing_count, restored)}
        return {
            topic: [self.cluster.board.position(topic, n) for n in self._owned(topic)] for topic in lagging
        }

    def _table_sizes(self) -> dict[str, int]:
        return {
            lane.source: sum(
                tally.rows for part in lane.partitions.values() for tally in part.tallies.values()
            )
            for lane in self._context.lanes
        }


def run_worker(settings: Settings) -> None:
    """Until SIGINT or SIGTERM. A failure is an AspectError if the user can mend it."""
    configure_logging(settings.log_level, settings.log_format)
    tune_for_threads()
    for name in ("aiokafka.consumer.group_coordinator", "aiokafka.consumer.fetcher"):
        logging.getLogger(name).addFilter(_is_worth_logging)
    try:
        if settings.data_dir:
            use_scratch_folder(settings.data_dir)
        with suppress(asyncio.CancelledError), explained(settings):
            asyncio.run(_main(settings))
    except sqlite3.OperationalError as error:
        raise AspectError(f"The tables' scratch files failed ({error}): give --data-dir more room.") from None


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """The client logs every rebalance as a warning, and the first use of a new broker or topic as errors."""
    routine = ("because it is rebalancing", "GroupCoordinatorNotAvailable", "NotLeaderForPartition")
    return not any(phrase in record.getMessage() for phrase in routine)


def _give_up() -> None:
    log.error("Stopped without leaving the group, as Kafka or the analysis did not answer. Nothing is lost.")
    os._exit(1)


async def _main(settings: Settings) -> None:
    task = asyncio.current_task()
    assert task
    for name in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(name, task.cancel)
    notices = Notices(logged=await prepare_topics(settings))
    async with AsyncExitStack() as stack:
        cluster = await stack.enter_async_context(Cluster.open(settings))
        if settings.schema_registry:
            cluster.decoder.schemas.prepare()
        worker = Worker(cluster, notices)
        await stack.enter_async_context(
            serve(
                worker,
                host=settings.host,
                port=settings.port,
                token=settings.token,
                allowed_hosts=settings.allowed_hosts,
            )
        )
        await announce_source(cluster)
        await worker.run()
