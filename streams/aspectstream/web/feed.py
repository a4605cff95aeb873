"""The live feed: the newest aspect events, joined to the text of their listings."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec
from aiokafka import ConsumerRecord
from msgspec import Struct

from aspectmodels.core.events import Aspect, AspectEvent, Facet, ModelRef, with_nested
from aspectmodels.core.records import Listing
from aspectmodels.text.en.plurals import singular
from aspectstream.cluster.client import Cluster
from aspectstream.topics import ASPECTS, LISTINGS
from aspectstream.web.analysis import Analysis, Analyst
from aspectstream.web.folding import folded
from aspectstream.web.responses import RequestError
from aspectstream.web.topic_reader import (
    MAX_READ_BYTES,
    PartitionRanges,
    TopicReader,
    Topics,
    is_sampled_whole,
)

PAGE_LISTINGS = 20
MAX_SHOWN_CHARS = 1_500
# Up to so many events since a cursor are all read. More are sampled.
MAX_FOLLOWED = 2_000
# So many of the newest listings are read for a label, when their events cannot be found.
_SEARCHED_LISTINGS = 100
_LOCATE_SECONDS = 3


class FeedQuery(Struct, frozen=True):
    """`shown` is the `source` of each listing that the caller has, with commas."""

    domain: str | None = None
    label: str | None = None
    after: str | None = None
    shown: str = ""

    def labels(self) -> set[str]:
        """BEDROOMS finds BEDROOM too, and CAFE finds CAFÉ."""
        words = (self.label, singular(self.label.lower())) if self.label else ()
        return {folded(word).upper() for word in words}

    def wants(self, reading: AspectEvent | Analysis) -> bool:
        found = (folded(own.label).upper() for own in with_nested(reading.aspects))
        has_label = not self.label or not self.labels().isdisjoint(found)
        return has_label and self.domain in (None, reading.domain)


class FeedListing(Struct, frozen=True):
    """`text` is None once Kafka has dropped the listing. `cut` says that it is only the start.

    `time` is the event's. `arrived` is the listing's, which stays if the event is emitted again.
    """

    id: str | int
    domain: str
    model: ModelRef
    time: float
    text: str | None
    cut: bool
    aspects: list[Aspect]
    facets: tuple[Facet, ...]
    source: str
    arrived: float
    lang: str | None


class FeedPage(Struct, frozen=True):
    """If every event since the cursor was `followed`, `gone` has the ids whose earlier rows no longer hold.

    `updated` are those of the shown listings that were emitted again.
    """

    listings: list[FeedListing]
    cursor: str
    followed: bool
    gone: list[str]
    updated: list[FeedListing]


class FeedEvent(NamedTuple):
    record: ConsumerRecord
    event: AspectEvent


class FeedChanges(NamedTuple):
    new: list[FeedEvent]
    updated: list[FeedEvent]
    gone: list[str]


async def read_feed(cluster: Cluster, reader: TopicReader, analyst: Analyst, query: FeedQuery) -> FeedPage:
    after = _offsets_in(query.after)
    async with reader.open() as topics:
        unread = await topics.offsets(ASPECTS, after)
        followed = await _follow(topics, unread, query) if after else None
        sampled, has_repeats = ([], False) if followed else await _sample(topics, unread, query)
        new, updated, gone = followed or FeedChanges(sampled, [], [])
        places = [_place(record) for record, _ in new + updated]
        sources = await topics.fetch(LISTINGS, places) if places else {}
    listings = dict(zip(sources, await reader.listings(sources.values()), strict=True))

    def joined(events: list[FeedEvent]) -> list[FeedListing]:
        return [_join(*each, sources, listings) for each in events]

    rows = joined(new)
    # A filter reaches far back, past windows that may hold a deletion.
    if not followed and (query.domain or query.label) and not is_sampled_whole(unread):
        rows = await _still_live(cluster, rows, default=rows)
    # After a new model or a replay, the last events are not those of the last listings.
    if has_repeats and not after:
        newest = await _still_live(cluster, await _newest(reader, analyst, query), default=[])
        rows = list({str(row.id): row for row in rows + newest}.values())
    cursor = ".".join(str(unread[partition].stop) for partition in sorted(unread))
    return FeedPage(_in_order(rows)[:PAGE_LISTINGS], cursor, followed is not None, gone, joined(updated))


def changes_in(records: Collection[ConsumerRecord], query: FeedQuery) -> FeedChanges:
    """What these events, each partition's in order, mean for a feed. One emitted again is no arrival."""
    arrivals = {record.key: (record.timestamp, record.offset) for record in records if not _is_again(record)}
    last = {record.key: record for record in records if record.key}
    changes, shown = FeedChanges([], [], []), set(query.shown.split(","))
    for key in sorted(last, key=lambda key: arrivals.get(key, (0, 0)), reverse=True):
        record, id = last[key], key.decode(errors="replace")
        if key in arrivals:
            changes.gone.append(id)
            if len(changes.new) < PAGE_LISTINGS and (event := _matching(record, query)):
                changes.new.append(FeedEvent(record, event))
        elif _source(record) in shown:
            if event := _matching(record, query):
                changes.updated.append(FeedEvent(record, event))
            else:
                changes.gone.append(id)
    return changes


async def _follow(topics: Topics, unread: PartitionRanges, query: FeedQuery) -> FeedChanges | None:
    if sum(map(len, unread.values())) > MAX_FOLLOWED:
        return None
    records = await topics.read(ASPECTS, unread)
    is_whole = sum(record.serialized_value_size for record in records) < MAX_READ_BYTES
    return changes_in(records, query) if is_whole else None


async def _sample(topics: Topics, unread: PartitionRanges, query: FeedQuery) -> tuple[list[FeedEvent], bool]:
    """The last events that match, and whether any on the way to them was emitted again."""
    found, has_repeats = [], False
    async for record in topics.sample(ASPECTS, unread):
        has_repeats |= _is_again(record)
        if event := _matching(record, query):
            found.append(FeedEvent(record, event))
        if len(found) == PAGE_LISTINGS:
            break
    return found, has_repeats


async def _newest(reader: TopicReader, analyst: Analyst, query: FeedQuery) -> list[FeedListing]:
    """From the end of the listings' own topic, as the serving models read them."""
    found: dict[str, tuple[ConsumerRecord, Listing]] = {}
    async with reader.open() as topics:
        async for record in topics.sample(LISTINGS, await topics.offsets(LISTINGS)):
            (listing,) = await reader.listings([record])
            if listing and query.domain in (None, listing.domain):
                found.setdefault(str(listing.id), (record, listing))
            if len(found) == (_SEARCHED_LISTINGS if query.label else 2 * PAGE_LISTINGS):
                break
    analyses = await analyst.analyse([listing for _, listing in found.values()])
    return [
        _row(own, record, f"{record.partition}:{record.offset}", record, listing)
        for (record, listing), own in zip(found.values(), analyses, strict=True)
        if query.wants(own)
    ]


def _in_order(rows: list[FeedListing]) -> list[FeedListing]:
    """The newest first. Many arrive in one millisecond."""
    return sorted(rows, key=lambda row: (row.arrived, _place_in(row.source)[::-1]), reverse=True)


async def _still_live(
    cluster: Cluster, rows: list[FeedListing], *, default: list[FeedListing]
) -> list[FeedListing]:
    """The `default`, if an owner does not answer."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LOCATE_SECONDS):
            places = await asyncio.gather(*(cluster.locate(str(row.id)) for row in rows))
        return [row for row, place in zip(rows, places, strict=True) if place == _place_in(row.source)]
    return default


def _offsets_in(cursor: str | None) -> Mapping[int, int]:
    try:
        return dict(enumerate(map(int, cursor.split(".")))) if cursor else {}
    except ValueError:
        raise RequestError(400, "bad_request", '"after" must be the cursor of an earlier answer.') from None


def _matching(record: ConsumerRecord, query: FeedQuery) -> AspectEvent | None:
    value = record.value or b""
    # Searching the bytes spares most events the decoding. It would miss a label that has accents.
    labels = query.labels() if value.isascii() else set()
    for wanted in filter(None, ([query.domain] if query.domain else [], labels)):
        if not any(msgspec.json.encode(own) in value for own in wanted):
            return None
    try:
        event = msgspec.json.decode(value, type=AspectEvent)
    except (ValueError, RecursionError):
        return None
    return event if query.wants(event) else None


def _is_again(record: ConsumerRecord) -> bool:
    return "cause" in dict(record.headers)


def _place(record: ConsumerRecord) -> tuple[int, int]:
    return _place_in((dict(record.headers).get("source") or b"").decode(errors="replace"))


def _place_in(source: str) -> tuple[int, int]:
    try:
        partition, offset = source.split(":")
        return int(partition), int(offset)
    except ValueError:
        return -1, -1


def _source(record: ConsumerRecord) -> str:
    return "{}:{}".format(*_place(record))


def _join(
    record: ConsumerRecord,
    event: AspectEvent,
    sources: Mapping[tuple[int, int], ConsumerRecord],
    listings: Mapping[tuple[int, int], Listing | None],
) -> FeedListing:
    listing = listings.get(place := _place(record))
    # A topic that was made again holds another listing at that offset.
    listing = listing if listing and str(listing.id) == str(event.id) else None
    return _row(event, record, _source(record), sources[place] if listing else record, listing)


def _row(
    event: AspectEvent | Analysis,
    record: ConsumerRecord,
    source: str,
    arrival: ConsumerRecord,
    listing: Listing | None,
) -> FeedListing:
    return FeedListing(
        event.id,
        event.domain,
        event.model,
        record.timestamp / 1000,
        listing.text[:MAX_SHOWN_CHARS] if listing else None,
        cut=listing is not None and len(listing.text) > MAX_SHOWN_CHARS,
        aspects=[aspect for aspect in event.aspects if aspect.end <= MAX_SHOWN_CHARS],
        facets=event.facets or (),
        source=source,
        arrived=arrival.timestamp / 1000,
        lang=listing.lang if listing else None,
    )
