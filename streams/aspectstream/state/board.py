"""The control topic as a board: the latest note under each key.

Every reader follows all of it, so any worker, and `status`, sees the whole cluster.
"""

import logging
import time
from collections import defaultdict
from typing import Any, TypeVar

import msgspec

from aspectstream import topics
from aspectstream.state.control import (
    FORMAT,
    REPLAY,
    Freshness,
    Incarnation,
    Note,
    Outdated,
    Replay,
    ReplayStop,
    Report,
    RowTally,
    Source,
)
from aspectstream.topics import Outgoing

log = logging.getLogger(__name__)

N = TypeVar("N", bound=Note)

_KINDS = {kind.__name__: kind for kind in Note.__subclasses__()}


class Board:
    """The latest note under each key. Ages are by this process's clock, as machines' clocks differ."""

    def __init__(self) -> None:
        self._arrivals: dict[tuple[type[Note], str], float] = {}
        self._notes: dict[type[Note], dict[str, Any]] = defaultdict(dict)

    def all(self, kind: type[N]) -> dict[str, N]:
        return self._notes[kind]

    def copy(self) -> "Board":
        board = Board()
        board._notes.update({kind: notes.copy() for kind, notes in self._notes.items()})
        board._arrivals = self._arrivals.copy()
        return board

    def age(self, kind: type[Note], name: str) -> float:
        return time.monotonic() - self._arrivals[kind, name]

    def set_age(self, kind: type[Note], name: str, seconds: float) -> None:
        self._arrivals[kind, name] = time.monotonic() - seconds

    def put(self, name: str, note: Note) -> None:
        self._notes[type(note)][name] = note
        self.set_age(type(note), name, 0)

    def apply(self, key: bytes | None, value: bytes | None) -> None:
        title, _, name = (key or b"").decode(errors="replace").partition("/")
        if (kind := _KINDS.get(title)) is None:
            return
        if value is None:
            self._notes[kind].pop(name, None)
            self._arrivals.pop((kind, name), None)
            return
        try:
            note: Note = msgspec.json.decode(value, type=kind)
        except ValueError as error:
            log.warning("Ignoring an unreadable record in the control topic: %s", error)
            return
        if note.format == FORMAT:
            self.put(name, note)

    def tallies(self, work_topic: str) -> dict[str, RowTally]:
        """Each domain's rows in the whole cluster."""
        total: dict[str, RowTally] = {}
        for name, report in self.all(Report).items():
            if name.rpartition("/")[0] == work_topic:
                for domain, tally in report.domains.items():
                    total[domain] = total.get(domain, RowTally()) + tally
        return total

    def domains(self) -> set[str]:
        """Those with a live listing or label."""
        return {domain for report in self.all(Report).values() for domain in report.domains}

    def position(self, topic: str, partition: int) -> int:
        report = self.all(Report).get(f"{topic}/{partition}")
        return report.position if report and report.epoch == self.epoch(topic) else 0

    def epoch(self, topic: str) -> int:
        known = self.all(Incarnation).get(topic)
        return known.epoch if known else 0

    def source(self) -> Source:
        return self.all(Source).get(topics.LISTINGS, Source())

    def freshness(self, domain: str, version: int) -> Freshness:
        """In the whole cluster. A report of another version says nothing of this one."""
        reported = (report.fresh.get(domain) for report in self.all(Report).values())
        own = [fresh for fresh in reported if fresh and fresh.version == version]
        return Freshness(version, sum(f.current for f in own), sum(f.unreachable for f in own))

    def outdated(self, domain: str) -> Outdated:
        """In the whole cluster."""
        reports = self.all(Report).values()
        return sum((report.outdated[domain] for report in reports if domain in report.outdated), Outdated())

    def unreachable(self, domain: str) -> int:
        """In the whole cluster. It outlasts a change of model, which `freshness` does not."""
        return sum(report.unreachable.get(domain, 0) for report in self.all(Report).values())

    def stop_of(self, replay: Replay) -> ReplayStop | None:
        stop = self.all(ReplayStop).get(REPLAY)
        return stop if stop and stop.replay == replay.id else None


def post(name: str, note: Note) -> Outgoing:
    return Outgoing(
        topics.CONTROL, f"{type(note).__name__}/{name}".encode(), msgspec.json.encode(note), None, 0
    )


def erase(name: str, kind: type[Note]) -> Outgoing:
    return Outgoing(topics.CONTROL, f"{kind.__name__}/{name}".encode(), None, None, 0)
