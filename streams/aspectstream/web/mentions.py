"""Bounded samples of the listings that mention some candidates."""

import time
from collections.abc import Collection

from msgspec import Struct

from aspectmodels.core.records import Listing
from aspectstream.topics import LISTINGS
from aspectstream.web.passages import mention_of, window
from aspectstream.web.recent import Recent
from aspectstream.web.topic_reader import TopicReader

SAMPLE_CHARS = 60_000
LISTING_CHARS = 4_000
_LEAST_CHARS = 250
_SAMPLE_SECONDS = 600
_SAMPLES_KEPT = 8


class Mention(Struct, frozen=True):
    """`listing` has the part of `text` that is to be read, which starts at `offset`."""

    listing: Listing
    text: str
    offset: int


class MentionSampler:
    """The same listings serve from one model to the next, so that a reviewer sees their verdicts change."""

    def __init__(self, reader: TopicReader) -> None:
        self._reader = reader
        self._kept: Recent[tuple[str, frozenset[str]], tuple[list[Mention], float]] = Recent(_SAMPLES_KEPT)

    async def sample(self, domain: str, terms: Collection[str]) -> list[Mention]:
        """With no terms, of all the domain's listings."""
        key = domain, frozenset(terms)
        mentions, expires = self._kept.get(key, ([], 0.0))
        if expires <= time.monotonic():
            mentions, expires = await self._draw(domain, terms)
        self._kept.keep(key, (mentions, expires))
        return mentions

    async def with_reviewed(self, domain: str, terms: Collection[str]) -> list[Mention]:
        """A sample, and the listings that were asked about, however far the stream has moved since."""
        mention = mention_of(terms)
        asked, _ = self._kept.get((domain, frozenset()), ([], 0.0))
        found = {each.text: each for each in asked if mention.search(each.listing.text)}
        return list(({each.text: each for each in await self.sample(domain, terms)} | found).values())

    async def _draw(self, domain: str, terms: Collection[str]) -> tuple[list[Mention], float]:
        mention = mention_of(terms)
        found: dict[str, Mention] = {}
        room = SAMPLE_CHARS
        async with self._reader.open() as topics:
            async for record in topics.sample(LISTINGS, await topics.offsets(LISTINGS)):
                (listing,) = await self._reader.listings([record])
                if not listing or listing.domain != domain or listing.text in found:
                    continue
                if match := mention.search(listing.text):
                    start, end = window(listing.text, match.start(), LISTING_CHARS)
                    part = Listing(listing.id, listing.text[start:end], domain, listing.lang)
                    found[listing.text] = Mention(part, listing.text, start)
                    # Short listings cost more than their length to read.
                    room -= max(end - start, _LEAST_CHARS)
                if room <= 0:
                    break
        # A sample that had room for more is drawn again, since more may have come.
        return list(found.values()), time.monotonic() + (_SAMPLE_SECONDS if room <= 0 else 0)
