"""When a domain's model is due to be made again. The clock is passed in."""

from dataclasses import dataclass
from typing import Literal

from aspectstream.settings import Settings
from aspectstream.state.catalogue import Basis, Version

# Waiting for the domain to double keeps all inductions together at twice the last one.
GROWTH = 1.0
# However small a domain is, it soon gets a first model.
FIRST_MODEL_SECONDS = 5.0
# Labels come in bursts: wait for a pause, but not for long.
LABEL_PAUSE_SECONDS = 0.5
LABEL_WAIT_SECONDS = 3.0
# Rest for this many times the last induction's length: after enough changes, and after any change.
BUSY_REST = 3
IDLE_REST = 10
MAX_BACKOFF_SECONDS = 600

Action = Literal["induce", "relabel"]


@dataclass
class Schedule:
    """One domain's. `basis` is what the last induction read, even if the model came out the same."""

    basis: Basis | None = None
    finished: float = 0.0
    took: float = 0.0
    failures: int = 0
    retry_at: float = 0.0
    _model: str | None = None
    _changed_since: float | None = None
    _labels: int = 0
    _labels_moved: float = 0.0
    _labels_since: float | None = None

    def due(
        self, now: float, found: Basis, listings: int, latest: Version | None, settings: Settings
    ) -> Action | None:
        if latest and latest.key != self._model:
            self._model, self.basis = latest.key, latest.basis
        basis = self.basis or Basis(setup=found.setup)
        held = latest is not None and latest.held and listings < max(latest.listings, 1)
        changed = not held and (found.counts != basis.counts or found.setup != basis.setup)
        self._changed_since = (self._changed_since or now) if changed else None
        labels_due = self._labels_due(now, found.labels, basis.labels)
        if now < self.retry_at:
            return None
        if labels_due:
            return "relabel" if latest else "induce"
        if self._changed_since is None:
            return None
        first = latest is None or latest.provisional
        enough = max(settings.induce_after, GROWTH * latest.listings if latest else 0)
        interval = min(settings.induce_interval, FIRST_MODEL_SECONDS) if first else settings.induce_interval
        rested = now - self.finished
        if found.setup != basis.setup:
            return "induce"
        if abs(found.changes - basis.changes) >= enough and rested >= BUSY_REST * self.took:
            return "induce"
        return "induce" if now - self._changed_since >= interval and rested >= IDLE_REST * self.took else None

    def succeeded(self, action: Action, basis: Basis, started: float, now: float) -> None:
        self.basis, self.failures, self.retry_at, self._labels_since = basis, 0, 0.0, None
        if action == "induce":
            self.finished, self.took, self._changed_since = now, now - started, None

    def failed(self, now: float) -> float:
        """Return the seconds until the next try."""
        self.failures += 1
        wait = float(min(2**self.failures, MAX_BACKOFF_SECONDS))
        self.retry_at = now + wait
        return wait

    def _labels_due(self, now: float, found: int, used: int) -> bool:
        if found != self._labels:
            self._labels, self._labels_moved = found, now
        self._labels_since = (self._labels_since or now) if found != used else None
        return self._labels_since is not None and (
            now - self._labels_moved >= LABEL_PAUSE_SECONDS or now - self._labels_since >= LABEL_WAIT_SECONDS
        )
