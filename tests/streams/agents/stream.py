"""The listing agent on a real table, with Kafka and the analysis replaced by lists."""

import asyncio
import json
from contextlib import nullcontext
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from aspectmodels.core.counts import merge
from aspectmodels.core.presets import RULES
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser
from aspectmodels.storage.model import DomainModel
from aspectstream import topics
from aspectstream.agents import listings
from aspectstream.agents.analysis import AnalysedListing
from aspectstream.cluster.domains import DomainRouter
from aspectstream.metrics import Metrics
from aspectstream.runtime.context import Lane
from aspectstream.runtime.notices import Notices
from aspectstream.settings import Settings
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue
from aspectstream.state.partition import Partition
from aspectstream.state.rows import OutputDigest, Stage, decode_shard, pack, unpack
from aspectstream.state.versions import Position
from aspectstream.state.work import Ticket, order
from aspectstream.wire.decoding import InputDecoder

READER = RULES["default"]


class Record(NamedTuple):
    """With no text, a tombstone."""

    partition: int
    offset: int
    timestamp: int
    text: str | None
    revision: int | None = None
    epoch: int = 0


class Stream:
    """One id's work, in batches. Its records have these `fields` beside the id and the text."""

    analyser = None

    def __init__(self, **settings):
        self.fields, self.shapes = {}, {}
        self.table, self.sent, self.offset = Partition(counted=True), [], 0
        self.fails, self.model, self.counted = None, DomainModel.blank(), 0
        self.decoder = InputDecoder(Settings())
        self.fingerprint, self.answers, self.reader = 1, {}, READER
        self.context = SimpleNamespace(
            settings=Settings(**settings),
            metrics=Metrics(),
            notices=Notices(),
            cluster=self,
            serving=self,
            listings=SimpleNamespace(partitions={0: self.table}),
            router=lambda: DomainRouter(self.context.settings, Board(), Catalogue(), set(self.table.tallies)),
            topic=str,
        )

    def do(self, op, *records, refresh=None):
        self.batch([(op, record) for record in records], refresh)
        return self

    def batch(self, orders, refresh=None):
        work = []
        for op, (*position, text, revision, epoch) in orders:
            ticket = Ticket(op, Position(*position), None, (), None, epoch, revision, refresh)
            value = text and json.dumps({"id": "a", "text": text} | self.fields, ensure_ascii=False).encode()
            sent = order("work", b"a", ticket, value)
            work.append(SimpleNamespace(**sent._asdict() | {"partition": 0, "offset": self.offset}))
            self.offset += 1
        lane = Lane("listings", "work", "changelog", {0: self.table})
        tenure = SimpleNamespace(id="now", confirm=self.sync, advance=self.sync)
        with self.analysis():
            asyncio.run(listings.ListingAgent()(self.context, lane, tenure, work, {}))

    def analysis(self):
        return patch.multiple(listings, extract=extract, respell=respell, recount=recount)

    def counts(self):
        return merge(*map(decode_shard, self.table.shards("default")))

    def events(self, topic=topics.ASPECTS):
        return [message.value and message.value.decode() for message in self.sent if message.topic == topic]

    @property
    def outcome(self):
        """The last event, which the table must agree with."""
        row, last = self.table.get(b"a"), self.events()[-1]
        assert (row.live and unpack(row.payload)) == (bool(last) and {last: 1})
        return last

    async def send(self, messages):
        self.sent += messages
        return list(range(len(messages)))

    async def sync(self, *_):
        pass

    refresh = sync

    def __getitem__(self, domain):
        return self

    async def run(self, function, *args, brief):
        return function(*args)


class AnalysedStream(Stream):
    """With the real analysis."""

    analyser, entry, stage = create_analyser(), None, Stage.FINAL

    @property
    def extractor(self):
        return Extractor(self.model, self.analyser, version=1)

    def analysis(self):
        return nullcontext()


def extract(stream, batch, documents, counted):
    """A listing's counts are its text, and so is its event unless the stream has another answer."""
    if stream.fails:
        raise stream.fails
    stream.counted += counted
    return [
        AnalysedListing(
            listing.domain,
            pack({listing.text: 1} if counted else {}),
            Stage.FINAL,
            answer,
            b"{}",
            model_fingerprint=stream.fingerprint,
            output_digest=OutputDigest(answer, b"", 1),
            reader=stream.reader,
        )
        for listing in batch
        for answer in [stream.answers.get(listing.text, listing.text).encode()]
    ]


def recount(analyser, orthography, preset, overrides, batch):
    return [AnalysedListing(own.domain, pack({own.text: 1}), reader=RULES[preset]) for own in batch]


def respell(held):
    return [AnalysedListing(listing.domain, payload) for listing, payload in held]
