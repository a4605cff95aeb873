"""Workers that fell silent. One that stops in good order takes its heartbeat with it, and is not lost."""

from collections.abc import Sequence

from msgspec import Struct

from aspectstream.state.board import Board
from aspectstream.state.control import Heartbeat, WorkerLoss


class LostWorker(Struct, frozen=True):
    """`time` is that of its last heartbeat. Its `successor` is a worker that has started since."""

    id: str
    started: float
    time: float
    successor: str | None

    @property
    def problem(self) -> str:
        return f"Worker {self.id} was lost: it fell silent without leaving. Read its log, and start another."


def lost_workers(board: Board, live: Sequence[Heartbeat]) -> list[LostWorker]:
    """Oldest first. A newcomer makes up for one loss only."""
    silent: dict[str, Heartbeat | WorkerLoss] = {**board.all(WorkerLoss), **board.all(Heartbeat)}
    newcomers = dict(sorted((worker.started, id) for id, worker in silent.items()))
    for worker in live:
        del silent[worker.id]
    lost = []
    for id, last in sorted(silent.items(), key=lambda entry: entry[1].time):
        start = next((start for start in newcomers if start > last.time), None)
        lost.append(LostWorker(id, last.started, last.time, newcomers.pop(start) if start else None))
    return lost
