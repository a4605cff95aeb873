"""Each domain's newest live listings as the serving model reads them, kept so that each is read once."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aspectmodels.core.records import Listing
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.newest import newest_listings
from aspectstream.state.control import RowTally
from aspectstream.state.versions import Position
from aspectstream.topics import LISTINGS, LISTINGS_WORK
from aspectstream.web.analysis import Analysis, Analyst
from aspectstream.web.recent import Recent
from aspectstream.web.topic_reader import TopicReader

SAMPLE_LISTINGS = 500
SAMPLE_CHARS = 400_000
STEP_LISTINGS = 50
_DOMAINS_KEPT = 4
# A sample that is still being read is not drawn again, or in a busy stream it would never be whole.
_UNFINISHED_SECONDS = 60


@dataclass
class LiveSample:
    """`listings` has None for a record that is gone. `analyses` may be of an earlier model."""

    tally: RowTally | None = None
    drawn: float = 0.0
    positions: list[Position] = field(default_factory=list)
    listings: dict[Position, Listing | None] = field(default_factory=dict)
    analyses: dict[Position, Analysis] = field(default_factory=dict)
    whole: bool = True
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def read_by(self, version: int) -> list[tuple[Listing, Analysis]]:
        pairs = ((self.listings.get(at), self.analyses.get(at)) for at in self.positions)
        return [(listing, own) for listing, own in pairs if listing and own and own.model.version == version]

    def unread_by(self, version: int) -> list[Position]:
        def is_read(at: Position) -> bool:
            own = self.analyses.get(at)
            return own.model.version == version if own else at in self.listings and not self.listings[at]

        return [at for at in self.positions if not is_read(at)]

    def trim(self) -> None:
        """To SAMPLE_CHARS, and to what `positions` holds."""
        room = SAMPLE_CHARS
        for count, at in enumerate(self.positions, 1):
            if (room := room - (len(own.text) if (own := self.listings.get(at)) else 0)) <= 0:
                self.positions = self.positions[:count]
                break
        self.listings = {at: self.listings[at] for at in self.positions if at in self.listings}
        self.analyses = {at: self.analyses[at] for at in self.positions if at in self.analyses}


class Samples:
    def __init__(self, cluster: Cluster, reader: TopicReader, analyst: Analyst) -> None:
        self._cluster = cluster
        self._reader = reader
        self._analyst = analyst
        self._kept: Recent[str, LiveSample] = Recent(_DOMAINS_KEPT)

    async def advance(self, domain: str, version: int) -> LiveSample:
        """Read a few more, so that no request takes long. Call it until the sample is `whole`."""
        async with self._drawn(domain, eagerly=True) as sample:
            step = sample.unread_by(version)[:STEP_LISTINGS]
            if missing := [at for at in step if at not in sample.listings]:
                sample.listings |= await self._fetch(domain, missing)
            sample.trim()
            wanted = {at: listing for at in step if (listing := sample.listings.get(at))}
            sample.analyses |= zip(wanted, await self._analyst.analyse(list(wanted.values())), strict=True)
            sample.whole = not sample.unread_by(version)
        return sample

    async def listings(self, domain: str) -> list[Listing]:
        """All of the sample, unread. A busy stream's is drawn again once a minute."""
        async with self._drawn(domain, eagerly=False) as sample:
            if missing := [at for at in sample.positions if at not in sample.listings]:
                sample.listings |= await self._fetch(domain, missing)
            sample.trim()
            return [listing for listing in sample.listings.values() if listing]

    @asynccontextmanager
    async def _drawn(self, domain: str, *, eagerly: bool) -> AsyncIterator[LiveSample]:
        sample = self._kept.keep(domain, self._kept.get(domain, LiveSample()))
        async with sample.lock:
            tally = self._cluster.board.tallies(LISTINGS_WORK).get(domain, RowTally())
            has_room = len(sample.positions) < SAMPLE_LISTINGS
            is_old = time.monotonic() - sample.drawn > _UNFINISHED_SECONDS
            if tally != sample.tally and (is_old or (sample.whole and (eagerly or has_room))):
                sample.positions = await newest_listings(self._cluster, domain, SAMPLE_LISTINGS)
                sample.tally, sample.drawn = tally, time.monotonic()
            yield sample

    async def _fetch(self, domain: str, positions: list[Position]) -> dict[Position, Listing | None]:
        async with self._reader.open() as topics:
            records = await topics.fetch(LISTINGS, [(at.partition, at.offset) for at in positions])
        listings = await self._reader.listings(records.values())
        # A topic that was made again has other records at these offsets, and so with other timestamps.
        found = dict(zip(map(Position.of, records.values()), listings, strict=True))
        return {at: own if (own := found.get(at)) and own.domain == domain else None for at in positions}
