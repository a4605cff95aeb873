"""The whole cluster at a glance, from the notes that its workers leave in Kafka."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from msgspec import Struct, convert
from msgspec.structs import replace

from aspectmodels.core.errors import AspectError
from aspectstream import topics
from aspectstream.cluster.domains import domain_warnings
from aspectstream.cluster.losses import LostWorker, lost_workers
from aspectstream.cluster.regressions import Regression, regression
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue, Version
from aspectstream.state.control import (
    REPLAY,
    Activity,
    Freshness,
    Heartbeat,
    Outdated,
    Phase,
    Replay,
    ReplayDismissal,
    Report,
    RowTally,
    TableLoss,
    WorkerState,
)
from aspectstream.state.rows import Stage

WORK = (topics.LISTINGS_WORK, topics.LABELS_WORK)
CONSUMED = (topics.LISTINGS, topics.LABELS, *WORK)

# The first and the end offset of each partition, by its topic's name without the prefix.
Watermarks = Mapping[tuple[str, int], tuple[int, int]]


class DomainStatus(Struct, frozen=True):
    """`model` is the version that serves, or 0 for none. `error` is why induction last failed.

    That version has yet to check `stale` listings. `unreachable` ones could not be read again.
    `outdated` ones were counted by an earlier release or another preset.
    """

    listings: int
    labels: int
    model: int
    digest: str | None
    provisional: bool
    created: float | None
    latest: int
    pinned: bool
    error: str | None
    stale: int
    unreachable: int
    outdated: int
    regression: Regression | None = None


class PartitionLag(Struct, frozen=True):
    topic: str
    partition: int
    lag: int


class WorkerStatus(Struct, frozen=True):
    """`models` is the version that it serves of each domain, and `time` that of its last heartbeat.

    That came `silent` seconds ago.
    """

    id: str
    state: WorkerState
    leader: bool
    partitions: list[int]
    started: float
    time: float
    models: dict[str, int]
    activity: Activity
    silent: float = 0.0


class ReplayStatus(Struct, frozen=True):
    """`done` and `total` count this phase's records. `versions` are the models that it has made."""

    id: str
    started: float
    domain: str | None
    phase: Phase
    running: bool
    done: int
    total: int
    versions: dict[str, int]
    warnings: list[str]
    error: str | None
    cancelled: bool
    dismissed: bool = False

    @classmethod
    def of(cls, replay: Replay) -> "ReplayStatus":
        return convert(replay, cls, from_attributes=True)

    @property
    def problem(self) -> str | None:
        is_open = self.error and not (self.cancelled or self.dismissed)
        return f"The last replay failed: {self.error}" if is_open else None


class Status(Struct, frozen=True):
    """`lag` also counts listings that wait to be emitted again. When it is 0, the counts are exact.

    `warnings` repeats those of the `problems` that stop nothing. No worker holds `unowned` partitions.
    """

    lag: int
    domains: dict[str, DomainStatus]
    partitions: list[PartitionLag]
    workers: list[WorkerStatus]
    dead_letters: int
    replay: ReplayStatus | None
    problems: list[str]
    warnings: list[str]
    lost: list[LostWorker] = []
    unowned: list[int] = []


def live_workers(board: Board) -> list[Heartbeat]:
    beats = sorted(board.all(Heartbeat).items())
    return [beat for name, beat in beats if board.age(Heartbeat, name) < beat.expires - beat.time]


def serving_version(board: Board, catalogue: Catalogue, domain: str) -> Version | None:
    refused = {key for worker in live_workers(board) for key in worker.refused}
    return next((entry for entry in catalogue.preferred(domain) if entry.key not in refused), None)


def lags(board: Board, extents: Watermarks) -> dict[tuple[str, int], int]:
    return {
        (topic, number): max(end - max(first, board.position(topic, number)), 0)
        for (topic, number), (first, end) in sorted(extents.items())
        if topic in CONSUMED
    }


def stages_behind(board: Board, extents: Watermarks) -> tuple[bool, bool]:
    """Whether records wait in the inputs, and whether any wait in the work topics."""
    behind = {topic for (topic, _), lag in lags(board, extents).items() if lag}
    return not behind.isdisjoint(topics.INPUTS), not behind.isdisjoint(WORK)


def counted_once(board: Board, earlier: Watermarks, extents: Watermarks) -> Watermarks:
    """Intake reports a record a moment after passing it on, and until then it is in two topics' lag.

    So while an input lags, the work topics count only as far as they reached that moment `earlier`.
    """
    if not stages_behind(board, extents)[0]:
        return extents
    return {**extents, **{place: ends for place, ends in earlier.items() if place[0] in WORK}}


def summarise(board: Board, catalogue: Catalogue, extents: Watermarks, prefix: str) -> Status:
    """`extents` must be read after the board, or records between two topics would escape the lag."""
    workers = live_workers(board)
    listings, labels = board.tallies(topics.LISTINGS_WORK), board.tallies(topics.LABELS_WORK)
    errors = {domain: error for worker in workers for domain, error in worker.errors.items()}
    full_name = partial(board.source().topic, prefix)
    waiting = lags(board, extents)
    ordered = sum(lag for (topic, _), lag in waiting.items() if topic in WORK)
    domains, unfinished = {}, 0
    for domain in sorted(board.domains() | catalogue.domains()):
        serving, tally = serving_version(board, catalogue, domain), listings.get(domain, RowTally())
        unfinished += sum(tally.stages[: serving.stage if serving else Stage.NO_MODEL])
        unfinished += labels.get(domain, RowTally()).stages[Stage.DOUBTFUL]
        fresh = board.freshness(domain, serving.version) if serving else Freshness(0, tally.rows, 0)
        # A new version shows only once every worker has it, so that the next event is sure to carry it.
        if behind := _other_versions(workers, domain, serving):
            serving = next(
                (entry for entry in catalogue.versions(domain) if entry.version == min(behind)), None
            )
        domains[domain] = DomainStatus(
            listings=tally.rows,
            labels=labels.get(domain, RowTally()).rows,
            model=serving.version if serving else 0,
            digest=serving.digest if serving else None,
            provisional=serving.provisional if serving else True,
            created=serving.created if serving else None,
            latest=latest.version if (latest := catalogue.latest(domain)) else 0,
            pinned=domain in catalogue.pins,
            error=errors.get(domain),
            stale=tally.rows - fresh.current - fresh.unreachable,
            unreachable=board.unreachable(domain),
            outdated=board.outdated(domain).rows,
            regression=regression(board, catalogue, domain),
        )
    dead_letters = sum(end - first for (t, _), (first, end) in extents.items() if t == topics.DEAD_LETTERS)
    replay = _replay(board)
    owned = {number for worker in workers for number in worker.partitions}
    warnings = sorted({warning for worker in workers for warning in worker.warnings})
    warnings += [warning for name in domains for warning in _outdated_warnings(name, board.outdated(name))]
    warnings += domain_warnings({name: own.listings + own.labels for name, own in domains.items()})
    warnings += [own.regression.problem(name) for name, own in domains.items() if own.regression]
    return Status(
        # An unfinished row soon has an order in a work topic, and is still one listing.
        sum(waiting.values()) - ordered + max(ordered, unfinished),
        domains,
        [PartitionLag(full_name(topic), number, lag) for (topic, number), lag in waiting.items()],
        [_worker(board, beat) for beat in workers],
        dead_letters,
        replay,
        _problems(workers, errors, replay)
        + _unreachable_problems(domains)
        + _topic_problems(board, extents, prefix)
        + warnings,
        warnings,
        lost_workers(board, workers),
        [number for topic, number in waiting if topic == topics.LISTINGS_WORK and number not in owned],
    )


def _worker(board: Board, beat: Heartbeat) -> WorkerStatus:
    worker = convert(beat, WorkerStatus, from_attributes=True)
    return replace(worker, silent=round(board.age(Heartbeat, beat.id), 1))


def _replay(board: Board) -> ReplayStatus | None:
    if (replay := board.all(Replay).get(REPLAY)) is None:
        return None
    dismissal = board.all(ReplayDismissal).get(REPLAY)
    return replace(ReplayStatus.of(replay), dismissed=bool(dismissal and dismissal.replay == replay.id))


def _other_versions(workers: list[Heartbeat], domain: str, wanted: Version | None) -> set[int]:
    served = {worker.models.get(domain, 0) for worker in workers if worker.state == "running"}
    return served - {wanted.version if wanted else 0}


def _problems(workers: list[Heartbeat], errors: Mapping[str, str], replay: ReplayStatus | None) -> list[str]:
    problems = [] if workers else ["No worker is running. Start one with `aspectstream worker`."]
    problems += [f"Worker {worker.id}: {worker.problem}" for worker in workers if worker.problem]
    problems += sorted({reason for worker in workers for reason in worker.refused.values()})
    problems += [
        f"Induction of '{domain}' failed and will be retried: {why}" for domain, why in errors.items()
    ]
    if replay and replay.problem:
        problems.append(replay.problem)
    return problems


def _unreachable_problems(domains: Mapping[str, DomainStatus]) -> list[str]:
    return [
        f"Corrections and new models do not reach {own.unreachable:,} of the {own.listings:,} listings of "
        f"'{name}', whose record is gone from the input topic or is refused. Their events and documents stay "
        "as they were. Send those listings again or delete them, and compact the topic or keep it for ever."
        for name, own in domains.items()
        if own.unreachable
    ]


def _outdated_warnings(domain: str, outdated: Outdated) -> Iterator[str]:
    for rows, remedy in (
        (outdated.pending, "The refresh is counting them again, and a new model will follow."),
        (
            outdated.stalled,
            "Run `aspectstream replay`. The refresh does not count them again while --refresh-rate is 0, "
            "or while no model of the workers' preset serves.",
        ),
        (
            outdated.unreachable,
            "Their records are gone or refused, so the old counts stay until you publish or delete them.",
        ),
    ):
        if rows:
            listings = f"{rows:,} of the listings of '{domain}'"
            yield f"An earlier release or another preset counted {listings}. {remedy}"


def _topic_problems(board: Board, extents: Watermarks, prefix: str) -> list[str]:
    present = {topic for topic, _ in extents}
    missing = [name for name in topics.INPUTS if name not in present and board.all(Report)]
    problems = [
        f"The topic '{topic}' does not exist. Create it again"
        + (", or restart a worker, which does." if topic == prefix + name else ".")
        for name in missing
        for topic in [board.source().topic(prefix, name)]
    ]
    return problems + [
        f"The topic '{prefix}{name}' has lost rows, so the counts are too low and no model is made "
        "unless you ask. Run `aspectstream replay`, which reads them from the inputs again."
        for name in sorted(board.all(TableLoss))
    ]


def unknown_domain(domain: str, known: Iterable[str]) -> AspectError:
    names = ", ".join(sorted(known))
    remedy = f"These have some: {names}." if names else "Publish some, or check --prefix."
    return AspectError(f"The domain '{domain}' has no listings or labels. {remedy}")
