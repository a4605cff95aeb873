"""The cluster's status over time, and what is wrong with it."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, zip_longest
from typing import Literal

from aiokafka.errors import KafkaError
from msgspec import Struct

from aspectmodels.core.errors import AspectError
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.status import Status, WorkerStatus
from aspectstream.metrics import LATENCY_BOUNDS
from aspectstream.state.control import Activity
from aspectstream.web.responses import RequestError

SAMPLE_SECONDS = 2
HISTORY_SECONDS = 900
# Workers count a batch at a time, so a shorter window would chart spikes.
_WINDOW_SAMPLES = 3
_STATUS_SECONDS = 8
_TREND_SECONDS = 60
_NOTABLE_LAG = 1000
_NOTABLE_REFUSALS = 0.05

log = logging.getLogger(__name__)


class Sample(Struct, frozen=True):
    """Records a second, and latency in seconds, over the last few seconds."""

    time: float
    lag: int
    listings: float
    labels: float
    dead_letters: float
    p50: float | None
    p95: float | None
    p99: float | None


class InductionMark(Struct, frozen=True):
    time: float
    domain: str
    version: int


class Problem(Struct, frozen=True):
    severity: Literal["error", "warning"]
    message: str


class Overview(Struct, frozen=True):
    status: Status
    problems: list[Problem]
    history: list[Sample]
    inductions: list[InductionMark]


def percentile(counts: Sequence[int], share: float) -> float | None:
    """Interpolated within its bucket of LATENCY_BOUNDS, as Prometheus does."""
    rank = share * sum(counts)
    if not rank:
        return None
    for bucket, total in enumerate(accumulate(counts[: len(LATENCY_BOUNDS)])):
        if total >= rank:
            low, high = LATENCY_BOUNDS[bucket - 1] if bucket else 0, LATENCY_BOUNDS[bucket]
            return round(high - (high - low) * (total - rank) / counts[bucket], 4)
    return LATENCY_BOUNDS[-1]


def measure(now: float, lag: int, before: Iterable[WorkerStatus], after: Iterable[WorkerStatus]) -> Sample:
    """Each worker's rates run from its first beat in `before`, on its own clock."""
    earlier = {beat.id: beat for beat in reversed(list(before))}
    pairs: list[tuple[Activity, Activity, float]] = [
        (old.activity, new.activity, new.time - old.time)
        for new in after
        if (old := earlier.get(new.id)) and new.time > old.time
    ]
    gains = ([b - a for a, b in zip_longest(old.latency, new.latency, fillvalue=0)] for old, new, _ in pairs)
    latency = [sum(bucket) for bucket in zip_longest(*gains, fillvalue=0)]
    return Sample(
        round(now, 1),
        lag,
        round(sum((new.listings - old.listings) / seconds for old, new, seconds in pairs), 1),
        round(sum((new.labels - old.labels) / seconds for old, new, seconds in pairs), 1),
        round(sum((new.dead_letters - old.dead_letters) / seconds for old, new, seconds in pairs), 1),
        percentile(latency, 0.5),
        percentile(latency, 0.95),
        percentile(latency, 0.99),
    )


def trends(history: Sequence[Sample]) -> list[Problem]:
    """What only the last minute's samples can show."""
    recent = [sample for sample in history if sample.time >= history[-1].time - _TREND_SECONDS]
    refused = sum(sample.dead_letters for sample in recent)
    records = refused + sum(sample.listings + sample.labels for sample in recent)
    problems = []
    if len(recent) < len(history):
        lag = recent[-1].lag
        if not records and all(sample.lag for sample in recent):
            message = f"{lag:,} records are waiting, and none was processed for a minute. Read the logs."
            problems.append(Problem("error", message))
        elif _NOTABLE_LAG < recent[0].lag < recent[len(recent) // 2].lag < lag:
            message = f"The workers are falling behind: lag has grown to {lag:,} records. Add workers."
            problems.append(Problem("warning", message))
    if refused > _NOTABLE_REFUSALS * records:
        message = f"{refused / records:.0%} of the last minute's records were refused. Dead letters says why."
        problems.append(Problem("warning", message))
    return problems


class Monitor:
    """Samples the cluster at a fixed pace, so that a request costs Kafka nothing."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._status: Status | None = None
        self._failure: str | None = None
        self._history: deque[Sample] = deque(maxlen=HISTORY_SECONDS // SAMPLE_SECONDS)
        self._inductions: set[InductionMark] = set()
        self._beats: deque[list[WorkerStatus]] = deque(maxlen=_WINDOW_SAMPLES)

    async def run(self) -> None:
        while True:
            try:
                self._record(await self.refresh())
            except (AspectError, KafkaError, TimeoutError):
                self._failure = "Kafka does not answer, so nothing is processed. Check the brokers."
            except Exception:
                log.exception("Cannot read the cluster's status")
                self._failure = "The cluster's status cannot be read. This worker's log has the cause."
            await asyncio.sleep(SAMPLE_SECONDS)

    async def refresh(self) -> Status:
        async with asyncio.timeout(_STATUS_SECONDS):
            self._status = await self._cluster.status()
        self._failure = None
        return self._status

    def require_kafka(self) -> None:
        """Refuse at once what would only wait for a broker that is known to be away."""
        if self._failure:
            raise RequestError(503, "kafka_unavailable", self._failure)

    def overview(self) -> Overview:
        if self._status is None:
            raise RequestError(503, "starting", "The worker has not read the cluster's status yet.")
        errors = [self._failure] if self._failure else self._status.problems
        history = list(self._history)
        return Overview(
            self._status,
            [Problem("warning" if each in self._status.warnings else "error", each) for each in errors]
            + trends(history),
            history,
            sorted(self._inductions, key=lambda induction: induction.time),
        )

    def _record(self, status: Status) -> None:
        now = time.time()
        self._history.append(measure(now, status.lag, chain(*self._beats), status.workers))
        self._beats.append(status.workers)
        self._inductions |= {
            InductionMark(entry.created, domain, entry.version)
            for domain in status.domains
            for entry in self._cluster.versions(domain)
        }
        self._inductions = {mark for mark in self._inductions if mark.time > now - HISTORY_SECONDS}
