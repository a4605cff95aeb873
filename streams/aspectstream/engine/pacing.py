"""How long the broker gathers records before it answers a fetch. The clock is passed in.

A round of fetching, sending and committing costs as much as ten listings, so a busy stream shares it. The
broker does the waiting: if we slept instead, the client's prefetch would go stale meanwhile.
"""

from typing import NamedTuple


class Pace(NamedTuple):
    min_bytes: int
    max_wait_ms: int


# A partition that was just sought waits for the fetch in flight, so even an idle one is short.
AT_ONCE = Pace(1, 200)
GATHERING = Pace(65_536, 20)
# About what a slice takes to commit. Records that are fetched in that time make the next slice.
CATCH_UP_SECONDS = 0.012


class Pacer:
    def __init__(self) -> None:
        self._answered = self._catching_up_until = 0.0

    def asked(self, now: float) -> None:
        """A late question means that analysis held the event loop, so records have gathered already."""
        if now - self._answered > CATCH_UP_SECONDS:
            self._catching_up_until = now + CATCH_UP_SECONDS

    def answered(self, now: float, records: int) -> Pace:
        """The pace of the next fetch."""
        self._answered = now
        return GATHERING if records > 1 and now >= self._catching_up_until else AT_ONCE
