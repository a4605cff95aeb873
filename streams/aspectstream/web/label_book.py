"""Every live label, followed from the labels table's changelog while someone asks."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import aclosing
from typing import Annotated

from aiokafka import ConsumerRecord
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from aspectmodels.core.records import FacetExample, LabelledFacet, Occurrence
from aspectmodels.text.en.plurals import singular
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.status import lags
from aspectstream.kafka.transfer import scan
from aspectstream.state.control import RowTally
from aspectstream.state.rows import Row, decode, unpack
from aspectstream.topics import LABELS, LABELS_TABLE, LABELS_WORK
from aspectstream.web.folding import folded
from aspectstream.web.rate_limiter import RateLimiter

PAGE_LABELS = 50
PAGE_CHARS = 100_000
_SETTLE_SECONDS = 3
# After this long the topic may have been made again, or compaction may have dropped a tombstone.
_FOLLOW_SECONDS = 600


class _Evidence(Struct):
    """A LabelEvidence without its tokens, which are most of its size."""

    group: str | None
    exhaustive: bool
    lang: str
    text: str
    occurrences: list[tuple[int, int, bool, str | None]]
    example: FacetExample | None = None


class StoredLabel(Struct, frozen=True, gc=False):
    """Of a label on one occurrence, `text` is only the sentence, unless it is an example too."""

    id: str
    domain: str
    lang: str
    text: str
    document: str | None
    whole_text: bool
    occurrences: tuple[Occurrence, ...]
    time: float
    facets: tuple[LabelledFacet, ...] | None = None
    only: tuple[str, ...] | None = None
    random: bool = False
    excepted: tuple[str, ...] = field(default=(), name="except")

    @property
    def example(self) -> FacetExample | None:
        if self.facets is None:
            return None
        return FacetExample(self.id, self.text, self.facets, self.only, self.random, self.excepted)

    def matches(self, query: "LabelQuery") -> bool:
        if query.label is not None and all(each.label != query.label for each in self.occurrences):
            return False
        if query.examples and self.facets is None:
            return False
        if query.term and not any(self._judges(each, query.term) for each in self.occurrences):
            return False
        # A part of an id must be its start: every id from the queue holds "view".
        if self.id.casefold().startswith(query.search.strip().casefold()):
            return True
        names = [*(each.name for each in self.facets or ()), *(self.only or ())]
        named = folded(" ".join([self.text, *names, *(each.term or "" for each in self.occurrences)]))
        return all(word in named or singular(word) in named for word in folded(query.search).split())

    def _judges(self, occurrence: Occurrence, term: str) -> bool:
        words = " ".join((occurrence.term or self.text[occurrence.start : occurrence.end]).lower().split())
        before, space, last = words.rpartition(" ")
        return term in (words, before + space + singular(last))


class LabelQuery(Struct):
    domain: str
    search: str = ""
    label: bool | None = None
    term: str | None = None
    examples: bool = False
    start: Annotated[int, Meta(ge=0)] = 0


class LabelPage(Struct, frozen=True):
    """`total` labels match. `next` is where the following page starts, if there is one."""

    labels: list[StoredLabel]
    total: int
    next: int | None


def page_of(labels: Iterable[StoredLabel], query: LabelQuery) -> LabelPage:
    """The last to be added first. A change keeps its place, or another would come under the pointer."""
    found = [each for each in labels if each.domain == query.domain and each.matches(query)][::-1]
    page, room, start = [], PAGE_CHARS, query.start
    for label in found[start : start + PAGE_LABELS]:
        page.append(label)
        if (room := room - len(label.text)) <= 0:
            break
    end = start + len(page)
    return LabelPage(page, len(found), end if end < len(found) else None)


def disagreeing(ids: Sequence[str], labels: Mapping[str, StoredLabel]) -> list[StoredLabel]:
    """The labels of a model's contradiction, or none if they have been put right since."""
    live = [labels[id] for id in ids if id in labels]
    answers = {each.label for label in live for each in label.occurrences}
    # A whole text also refuses what it does not list.
    implied = len(live) == len(ids) and any(label.whole_text for label in live)
    return live if len(answers) > 1 or implied else []


class LabelIndex:
    """The changelog up to `position`."""

    def __init__(self) -> None:
        self.labels: dict[str, StoredLabel] = {}
        self.position = 0
        self._sequences: dict[str, int] = {}

    def take(self, records: Iterable[ConsumerRecord]) -> None:
        """As in recovery, an id's row with the highest sequence wins."""
        for record in records:
            id, row = record.key.decode(), decode(record.value, Row) if record.value else None
            if row and row.sequence < self._sequences.get(id, 0):
                continue
            self._sequences[id] = row.sequence if row else 0
            if row and row.live and row.payload:
                self.labels[id] = _stored(id, row)
            else:
                self.labels.pop(id, None)


class LabelBook:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._limiter = RateLimiter(rest=1)
        self._index = LabelIndex()
        self._expires = 0.0

    async def read(self) -> tuple[Mapping[str, StoredLabel], bool]:
        """The labels by id, and whether all that was published before this call is among them."""
        settled = await self._settle()
        async with self._limiter.acquire():
            first, end = (await self._cluster.extents(LABELS_TABLE)).get((LABELS_TABLE, 0), (0, 0))
            if end < self._index.position or self._expires < time.monotonic():
                self._index = LabelIndex()
            if (start := max(first, self._index.position)) < end:
                unread = {self._cluster.partition(LABELS_TABLE, 0): (start, end)}
                async with aclosing(scan(self._cluster.settings, unread)) as pieces:
                    async for _, records, position in pieces:
                        self._index.take(records)
                        self._index.position = position
                        await asyncio.sleep(0)
            self._expires = time.monotonic() + _FOLLOW_SECONDS
            return self._index.labels, settled

    async def learned(self, domain: str) -> bool:
        """Whether the domain's newest model was made from the labels as they are now."""
        settled = await self._settle()
        latest = self._cluster.catalogue.latest(domain)
        tally = self._cluster.board.tallies(LABELS_WORK).get(domain, RowTally())
        return settled and latest is not None and latest.basis.labels == tally.checksum

    async def _settle(self) -> bool:
        """Wait a little for the labels on their way. `catch_up` would wait for the listings too."""
        cluster, deadline = self._cluster, time.monotonic() + _SETTLE_SECONDS
        for name in (LABELS, LABELS_WORK):
            extents = await cluster.extents(name)
            while any(lags(cluster.board, extents).values()):
                if time.monotonic() > deadline:
                    return False
                await cluster.changed()
        return True


def _stored(id: str, row: Row) -> StoredLabel:
    kept: _Evidence = unpack(row.payload, _Evidence)
    example, published = kept.example, row.position.timestamp / 1000
    text = example.text if example else kept.text
    shift = text.find(kept.text)
    occurrences = tuple(
        Occurrence(a + shift, b + shift, label, term) for a, b, label, term in kept.occurrences
    )
    label = StoredLabel(id, row.domain, kept.lang, text, kept.group, kept.exhaustive, occurrences, published)
    if example is None:
        return label
    return replace(
        label, facets=example.facets, only=example.only, random=example.random, excepted=example.excepted
    )
