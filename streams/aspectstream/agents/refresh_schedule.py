"""When a domain's earlier listings are due to be checked against its model. The clock is passed in.

A round reads every listing once, so rounds must not follow versions one for one.
"""

from dataclasses import dataclass

from aspectstream.state.catalogue import Version
from aspectstream.state.control import RowTally

# A round waits for a calm of this length, which doubles with each round that soon follows another.
LEAST_CALM_SECONDS = 2.0
MOST_CALM_SECONDS = 30.0
# In a large domain it doubles further, up to about as long as a round takes.
LISTINGS_A_SECOND = 200
# While changes are not yet in a model, another is likely to be on its way.
INDUCTION_SECONDS = 60.0
# With no calm, a round follows once this share of the domain has changed and the model has kept up.
TURNOVER = 0.5
KEPT_UP = 0.9
# And at the latest after this many of the longest calms.
OVERDUE_CALMS = 20


@dataclass
class RefreshSchedule:
    """One domain's, in one worker."""

    _entry: Version | None = None
    _pinned: bool = False
    _counts: int = 0
    _moved: float = 0.0
    _urgent_since: float | None = None
    _stale_since: float | None = None
    _changes: int = 0
    _last_round: float | None = None
    _streak: int = 0

    def observe(
        self, now: float, entry: Version, tally: RowTally, *, pinned: bool, stale: bool, recount: bool = False
    ) -> None:
        """`entry` is the serving version, and `tally` the whole domain's.

        `recount` says that rows wait to be counted again. The next model waits for them, so they go first.
        """
        if recount and self._urgent_since is None:
            self._urgent_since = now
        if (entry, pinned) != (self._entry, self._pinned):
            self._moved = now
            if self._is_by_user(entry, pinned):
                self._urgent_since = now
        if tally.checksum != self._counts:
            self._moved = now
        self._entry, self._pinned, self._counts = entry, pinned, tally.checksum
        if not stale:
            self._stale_since = self._urgent_since = None
        elif self._stale_since is None:
            self._stale_since = now

    def begin(self, now: float, listings: int) -> bool:
        """Whether a round is due. If so, it is taken as begun."""
        if (entry := self._entry) is None or self._stale_since is None:
            return False
        longest = max(MOST_CALM_SECONDS, listings / LISTINGS_A_SECOND)
        if self._last_round is not None and now - self._last_round > OVERDUE_CALMS * longest:
            self._streak = 0
        calm = min(LEAST_CALM_SECONDS * 2 ** min(self._streak, 20), longest)
        stays = self._pinned or entry.held
        is_last = stays or entry.basis.counts == self._counts
        turned_over = abs(entry.basis.changes - self._changes) >= TURNOVER * listings
        if turned_over and (stays or entry.listings >= KEPT_UP * listings):
            self._streak = 0
        elif (
            (self._urgent_since is not None and now - self._urgent_since >= calm)
            or now - self._moved >= (calm if is_last else max(calm, INDUCTION_SECONDS))
            or now - self._stale_since >= OVERDUE_CALMS * longest
        ):
            self._streak += 1
        else:
            return False
        self._changes, self._last_round = entry.basis.changes, now
        self._urgent_since = self._stale_since = None
        return True

    def _is_by_user(self, entry: Version, pinned: bool) -> bool:
        """Whether a user caused this version. If so, the round does not wait for the stream to rest."""
        if (last := self._entry) is None:
            return pinned or entry.origin != "induction"
        corrected = (entry.basis.labels, entry.basis.setup) != (last.basis.labels, last.basis.setup)
        return corrected or entry.origin != "induction" or pinned or self._pinned
