"""The notes that workers and commands leave each other on the control topic."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from aspectmodels.evaluation.comparison import FacetLoss
from aspectstream import topics
from aspectstream.settings import MAPPING_SETTINGS
from aspectstream.state.versions import Position

FORMAT = 1

WorkerState = Literal["starting", "recovering", "running"]
Phase = Literal["spellings", "counts", "events", "done", "failed"]


class Note(Struct, kw_only=True, frozen=True):
    """Its key is its class's name and its own. Fields may be added; other changes raise the format."""

    format: int = FORMAT


class Activity(Struct, frozen=True):
    """What one worker has done since it started.

    `latency` counts listings in each bucket of the latency histogram, and then those beyond the last.
    `reread` counts earlier records that a replay or a new model had it read again.
    """

    listings: int = 0
    labels: int = 0
    dead_letters: int = 0
    latency: tuple[int, ...] = ()
    reread: int = 0


class Heartbeat(Note, frozen=True):
    """Under the worker's id. It counts as alive for as long as from `time` to `expires`.

    `refused` says why it will not serve a model, by the model's key. `errors` are failed inductions.
    `warnings` are of what is wrong but does not stop it.
    """

    id: str
    state: WorkerState
    leader: bool
    partitions: list[int]
    started: float
    time: float
    expires: float
    models: dict[str, int]
    refused: dict[str, str]
    errors: dict[str, str]
    problem: str | None
    activity: Activity
    warnings: list[str] = []


class WorkerLoss(Note, frozen=True):
    """Under a worker's id: it fell silent without leaving. `time` is that of its last heartbeat."""

    started: float
    time: float


class RowTally(Struct):
    """One domain's live rows, by stage. `checksum` depends only on what they contribute."""

    stages: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    checksum: int = 0
    changes: int = 0

    @property
    def rows(self) -> int:
        return sum(self.stages)

    def __add__(self, other: "RowTally") -> "RowTally":
        stages = [ours + theirs for ours, theirs in zip(self.stages, other.stages, strict=True)]
        return RowTally(stages, self.checksum + other.checksum, self.changes + other.changes)


class Freshness(Struct, frozen=True):
    """Of one domain's live rows, those that this version has answered, and those whose record is gone."""

    version: int
    current: int
    unreachable: int


class Outdated(Struct, frozen=True):
    """One domain's live rows that another reader counted. The record of the `unreachable` ones is gone.

    Of the others, the refresh will count `pending` ones again, and `stalled` ones wait for a replay.
    """

    pending: int = 0
    stalled: int = 0
    unreachable: int = 0

    @property
    def rows(self) -> int:
        return self.pending + self.stalled + self.unreachable

    def __add__(self, other: "Outdated") -> "Outdated":
        return Outdated(
            self.pending + other.pending, self.stalled + other.stalled, self.unreachable + other.unreachable
        )


class Report(Note, frozen=True):
    """Under TOPIC/PARTITION: its committed offset, and a table's rows as of at least that offset.

    `epoch` is that of the topic in which the offset lies, and `logged` how far the table's changelog reached.
    `unreachable` counts each domain's live rows whose record was gone or refused when last asked for.
    """

    position: int
    domains: dict[str, RowTally] = {}
    epoch: int = 0
    logged: int = 0
    fresh: dict[str, Freshness] = {}
    outdated: dict[str, Outdated] = {}
    unreachable: dict[str, int] = {}


class Incarnation(Note, frozen=True):
    """Under an input's name: its topic's id, and how many topics of that name went before it.

    `topic` is its name if it is the user's own.
    """

    id: str | None
    epoch: int
    topic: str | None = None


class Source(Note, frozen=True):
    """Under `listings`: where and how the worker that started last reads them. The fields are settings."""

    listings_topic: str | None = None
    schema_registry: str | None = None
    envelope: Literal["debezium"] | None = None
    id_field: str | None = None
    text_field: tuple[str, ...] = ()
    domain_field: str | None = None
    lang_field: str | None = None
    attribute_field: tuple[str, ...] = ()
    meta_field: tuple[str, ...] = ()
    version_field: str | None = None
    domain_depth: int | None = None

    def topic(self, prefix: str, name: str = topics.LISTINGS) -> str:
        """The full name of any topic."""
        return self.listings_topic if self.listings_topic and name == topics.LISTINGS else prefix + name

    def mapping(self) -> list[object]:
        return [getattr(self, name) for name in MAPPING_SETTINGS]


class TableLoss(Note, frozen=True):
    """Under a changelog's name: it has lost rows. A whole replay later than the one named mends that."""

    replay: str | None


class Flush(Note, frozen=True):
    """Under a domain: the leader asks every owner for its frequency table, anew if `rewrite`."""

    token: str
    rewrite: bool = False


class Snapshot(Note, frozen=True):
    """Under PARTITION/DOMAIN: the answer to a flush, as offsets in the frequency tables' changelog."""

    token: str
    offsets: list[int]
    tally: RowTally


class Poll(Note, frozen=True):
    """Under a domain: someone asks every owner for up to `most` of its newest live listings."""

    token: str
    most: int


class Newest(Note, frozen=True):
    """Under PARTITION/DOMAIN: the answer to a poll, as positions in the input topic."""

    token: str
    positions: list[Position]


class Request(Note, frozen=True):
    """Under a random name: induce a domain (or all), remove one, or find an id's live version."""

    action: Literal["induce", "locate", "remove"]
    subject: str | None
    time: float


class Answer(Note, frozen=True):
    """Under the name of its request."""

    time: float
    versions: dict[str, int] = {}
    place: tuple[int, int] | None = None
    error: str | None = None


class Replay(Note, frozen=True):
    """The latest replay, and all that a new leader needs to go on with it.

    `ranges` holds what is left of this phase: TOPIC/PARTITION with a start and an end offset.
    They lie in the input topics of these `epochs`.
    """

    id: str
    started: float
    domain: str | None = None
    since: float | None = None
    to_topic: str | None = None
    phase: Phase = "spellings"
    done: int = 0
    total: int = 0
    ranges: dict[str, tuple[int, int]] | None = None
    orthographies: dict[str, tuple[int, ...]] = {}
    versions: dict[str, int] = {}
    warnings: list[str] = []
    error: str | None = None
    epochs: dict[str, int] = {}
    cancelled: bool = False

    @property
    def running(self) -> bool:
        return self.phase not in ("done", "failed")


class ReplayStop(Note, frozen=True):
    """Has the leader, who alone writes a running replay's note, end it. With no `error`, a user asks."""

    replay: str
    error: str | None = None

    def applied(self, replay: Replay) -> Replay:
        error = self.error or "It was cancelled."
        return replace(replay, phase="failed", error=error, cancelled=self.error is None)


class ReplayDismissal(Note, frozen=True):
    """Someone has read how this replay ended."""

    replay: str


class FacetCheck(Note, frozen=True):
    """Under a domain: in a `sample` of listings, `version` has these `losses` against the `sound` one.

    With none it is itself the sound one. `peak` is an earlier version whose facets have since dwindled, or
    else the sound one.
    """

    version: int
    sound: int
    peak: int
    sample: int = 0
    losses: list[FacetLoss] = []


REPLAY = "latest"
