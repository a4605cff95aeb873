"""The listing agent on a real table, with Kafka and the analysis replaced by lists."""

import asyncio
import json
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.core.counts import merge
from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.presets import RULES
from aspectmodels.resources.downloads import DownloadError
from aspectmodels.storage.model import DomainModel
from aspectstream import topics
from aspectstream.agents import listings
from aspectstream.agents.analysis import AnalysedListing
from aspectstream.agents.refresh import outdated
from aspectstream.metrics import Metrics
from aspectstream.runtime.context import Lane
from aspectstream.runtime.notices import Notices
from aspectstream.settings import Settings
from aspectstream.state.control import Outdated
from aspectstream.state.partition import Partition
from aspectstream.state.rows import OutputDigest, Row, Stage, decode, decode_shard, pack, unpack
from aspectstream.state.versions import Position
from aspectstream.state.work import Op, Ticket, order
from aspectstream.wire.decoding import InputDecoder

MINUTE = 60_000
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
    """One id's work, in batches."""

    def __init__(self):
        self.table, self.sent, self.offset = Partition(counted=True), [], 0
        self.fails = None
        self.decoder = InputDecoder(Settings())
        self.fingerprint, self.answers, self.reader = 1, {}, READER
        self.context = SimpleNamespace(
            settings=Settings(),
            metrics=Metrics(),
            notices=Notices(),
            cluster=self,
            serving=self,
            domains=set,
            topic=str,
        )

    def do(self, op, *records, refresh=None):
        self.batch([(op, record) for record in records], refresh)
        return self

    def batch(self, orders, refresh=None):
        work = []
        for op, (*position, text, revision, epoch) in orders:
            ticket = Ticket(op, Position(*position), epoch=epoch, revision=revision, refresh=refresh)
            sent = order("work", b"a", ticket, text and json.dumps({"id": "a", "text": text}).encode())
            work.append(SimpleNamespace(**sent._asdict() | {"partition": 0, "offset": self.offset}))
            self.offset += 1
        lane = Lane("listings", "work", "changelog", {0: self.table})
        tenure = SimpleNamespace(id="now", confirm=self.sync, commit=self.sync)
        asyncio.run(listings.ListingAgent()(self.context, lane, tenure, work, {}))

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


@pytest.fixture(autouse=True, scope="module")
def analysis_is_the_text():
    def extract(stream, batch, documents):
        if stream.fails:
            raise stream.fails
        return [
            AnalysedListing(
                x.domain,
                pack({x.text: 1}),
                Stage.FINAL,
                answer,
                b"{}",
                model_fingerprint=stream.fingerprint,
                output_digest=OutputDigest(answer, b"", 1),
                reader=stream.reader,
            )
            for x in batch
            for answer in [stream.answers.get(x.text, x.text).encode()]
        ]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(listings, "extract", extract)
        patch.setattr(listings, "respell", lambda held: [AnalysedListing(x.domain, old) for x, old in held])
        yield


def logs(revisions):
    """What was sent for one id, in order: to any partition, with any time."""
    times = st.integers(0, 4).map(lambda n: n * 2 * MINUTE)
    sends = st.lists(
        st.tuples(st.integers(0, 2), times, st.integers(0, 3), revisions), min_size=1, max_size=7
    )
    return sends.map(
        lambda sent: [
            Record(partition, n, time, f"v{n}", revision) if kind else Record(partition, n, time, None)
            for n, (partition, time, kind, revision) in enumerate(sent)
        ]
    )


def interleaved(log, chance):
    """Kafka keeps the order within each partition, and no other."""
    turns = chance.sample([record.partition for record in log], len(log))
    queues = {turn: iter([record for record in log if record.partition == turn]) for turn in turns}
    return [next(queues[turn]) for turn in turns]


def deliver(stream, orders, chance):
    while orders:
        size = chance.randint(1, len(orders))
        stream.batch(orders[:size])
        orders = orders[size:]


def with_redeliveries(records, chance):
    orders = []
    for seen, record in enumerate(records, 1):
        again = chance.choices(records[:seen], k=chance.randint(0, 2))
        orders += [(Op.LIVE, record), *((chance.choice((Op.LIVE, Op.SPELL)), old) for old in again)]
    return orders


def assert_replays_change_nothing(stream, log, chance):
    outcome, before = stream.outcome, len(stream.events())
    for _ in range(2):
        for op in (Op.SPELL, Op.EMIT):
            wanted = [record for record in interleaved(log, chance) if record.text or op is Op.SPELL]
            deliver(stream, [(op, record) for record in wanted], chance)
    assert stream.events()[before:] == ([outcome] * 2 if outcome else []) and stream.outcome == outcome


laws = settings(max_examples=250, derandomize=True, deadline=None)
chances = st.randoms(use_true_random=False)


@laws
@given(logs(st.none()) | logs(st.integers(0, 3)), chances)
def test_no_redelivery_reordering_batching_or_replay_changes_the_outcome(log, chance):
    stream = Stream()
    deliver(stream, with_redeliveries(interleaved(log, chance), chance), chance)
    assert stream.outcome == Stream().do(Op.LIVE, *log).outcome
    assert_replays_change_nothing(stream, log, chance)


@laws
@given(logs(st.none() | st.integers(0, 3)), chances)
def test_where_only_some_records_have_a_revision_no_redelivery_or_replay_changes_it(log, chance):
    stream = Stream()
    deliver(stream, with_redeliveries(log, chance), chance)
    assert stream.outcome == Stream().do(Op.LIVE, *log).outcome
    assert_replays_change_nothing(stream, log, chance)


@laws
@given(logs(st.none()), chances)
def test_the_last_record_sent_wins_if_either_its_partition_or_its_time_says_so(log, chance):
    keyed = [record._replace(partition=1) for record in log]
    timed = [record._replace(timestamp=record.offset) for record in log]
    for records in (keyed, timed):
        assert Stream().do(Op.LIVE, *interleaved(records, chance)).outcome == log[-1].text


@pytest.mark.parametrize(
    ("records", "outcome"),
    [
        ([Record(2, 0, 5, "created"), Record(0, 0, 5, None)], None),
        ([Record(2, 0, 5, "created", 1), Record(0, 0, 5, "updated", 2)], "updated"),
        ([Record(2, 0, 9, "created", 1), Record(0, 0, 1, "updated", 2), Record(1, 0, 5, None)], None),
        ([Record(0, 0, 1, "updated", 2), Record(0, 1, 2, "late", 1)], "updated"),
        ([Record(2, 0, 5, "created", 1), Record(0, 0, 6, "unnumbered")], "unnumbered"),
        ([Record(2, 0, 99, "ahead"), Record(0, 0, 99, None), Record(0, 1, 7, "relisted")], "relisted"),
        ([Record(0, 500, 9, "old topic"), Record(0, 0, 1, "new topic", epoch=1)], "new topic"),
    ],
)
def test_the_winner_in_either_order_of_partitions(records, outcome):
    for sign in (1, -1):
        ordered = sorted(records, key=lambda record: sign * record.partition)
        assert Stream().do(Op.LIVE, *ordered, *ordered).outcome == outcome


def test_a_row_of_the_first_release_gives_way_to_a_topic_made_again_and_never_to_a_replay():
    old, new = Record(0, 0, 9 * MINUTE, "older"), Record(0, 1, MINUTE, "newer")

    def upgraded():
        stream = Stream()
        stream.table.apply([(b"a", Row(0, Position(*new[:3]), "default", Stage.FINAL, pack({"newer": 1})))])
        return stream

    assert upgraded().do(Op.SPELL, old, new).do(Op.EMIT, old, new).events() == ["newer"]
    assert upgraded().do(Op.LIVE, old, new).outcome == "newer"
    assert upgraded().do(Op.LIVE, old._replace(text="of the new topic")).outcome == "of the new topic"


@pytest.mark.parametrize("accepted_at_first", [True, False])
def test_a_version_that_is_refused_gets_one_letter_however_often_it_is_replayed(accepted_at_first):
    stream, record = Stream(), Record(0, 0, 0, "huge")
    if accepted_at_first:
        stream.do(Op.LIVE, record)
    stream.fails = BadRecordError("event_too_large", "Split it.")
    for op in (Op.LIVE, Op.SPELL, Op.EMIT, Op.SPELL, Op.EMIT):
        stream.do(op, record)
    assert len(stream.events(topics.DEAD_LETTERS)) == 1


def test_a_version_waits_in_its_row_for_a_pipeline_and_is_neither_expired_nor_revived():
    stream, first, second = Stream(), Record(0, 0, 0, "premier"), Record(0, 1, 0, "second")
    stream.fails = DownloadError("No network.")
    stream.do(Op.LIVE, first, second).do(Op.AGAIN, second).do(Op.EXPIRE, second._replace(text=None))
    assert [message.topic for message in stream.sent] == ["changelog"]
    stream.fails = None
    assert stream.do(Op.AGAIN, first, second).events() == ["second"] and stream.outcome == "second"


def test_only_an_id_on_several_partitions_with_no_revision_is_warned_of():
    def warned(*records):
        return bool(Stream().do(Op.LIVE, *records).context.notices.current())

    assert warned(Record(0, 0, 1, "a"), Record(1, 0, 2, "b"))
    assert not warned(Record(0, 0, 1, "a"), Record(0, 1, 2, "b"))
    assert not warned(Record(0, 0, 1, "a", 1), Record(1, 0, 2, "b", 2), Record(2, 0, 3, None))


def refreshed(stream, record, answer, tenure="now"):
    """Under a new model, which gives this answer."""
    stream.fingerprint, stream.answers = stream.fingerprint + 1, {record.text: answer}
    return stream.do(Op.AGAIN, record, refresh=tenure)


def stale(stream):
    return [id for id, _ in stream.table.stale("default", stream.fingerprint, Stage.FINAL, (-1, -1), 9)]


def test_a_refresh_emits_only_another_answer_and_notes_who_checked():
    record = Record(0, 0, 0, "flat")
    stream = Stream().do(Op.LIVE, record)
    changes = stream.table.tallies["default"].changes
    for answer in ("flat", "FLAT", "FLAT", "flat"):
        stream.fingerprint += 1
        assert stale(stream) == [b"a"]
        assert stale(refreshed(stream, record, answer)) == []
    assert stream.events() == ["flat", "FLAT", "flat"]
    assert stream.table.checked("default", stream.fingerprint) == (1, 0)
    assert stream.table.tallies["default"].changes == changes, "That would start another induction."


@pytest.mark.parametrize("later", ["house", None])
def test_a_refresh_never_overtakes_an_update_or_a_deletion(later):
    first = Record(0, 0, 0, "flat")
    stream = Stream().do(Op.LIVE, first, Record(0, 1, 0, later))
    assert refreshed(stream, first, "FLAT").events() == ["flat", later]


def test_a_refresh_emits_in_any_case_where_other_events_may_have_gone_out():
    record = Record(0, 0, 0, "flat")
    assert refreshed(Stream().do(Op.LIVE, record), record, "flat", "earlier").events() == ["flat"] * 2
    doubted = Stream().do(Op.LIVE, record).do(Op.DOUBT, record._replace(text=None))
    assert refreshed(doubted, record, "flat").events() == ["flat"] * 2


def test_only_a_repeated_event_has_a_cause_and_counts_as_read_again():
    record = Record(0, 0, 0, "one")
    stream = Stream().do(Op.LIVE, record).do(Op.AGAIN, record).do(Op.EMIT, record)
    stream.do(Op.AGAIN, record, refresh="earlier")
    causes = [dict(sent.headers).get("cause") for sent in stream.sent if sent.topic == topics.ASPECTS]
    assert causes == [None, b"again", b"replay", b"refresh"]
    activity = stream.context.metrics.activity()
    assert (activity.listings, activity.reread) == (1, 3)


def test_a_listing_whose_record_is_gone_is_counted_as_such_and_not_asked_for_again():
    stream = refreshed(Stream().do(Op.LIVE, Record(0, 0, 0, "flat")), Record(0, 0, 0, None), "")
    assert (stream.events(), stale(stream)) == (["flat"], [])
    assert stream.table.checked("default", stream.fingerprint) == (0, 1)


def upgraded_stream(record, **fields):
    """Its row is as a release stored it: with other counts, and with no reader."""
    stream = Stream()
    row = Row(0, Position(*record[:3]), "default", Stage.FINAL, pack({"old": 1}), 0, **fields)
    stream.table.apply([(b"a", row)])
    return stream


def counts(stream):
    return merge(*map(decode_shard, stream.table.shards("default")))


@pytest.mark.parametrize(("answer", "events"), [("flat", []), ("FLAT", ["FLAT"])])
def test_a_refresh_replaces_another_readers_counts_once_whether_or_not_it_emits(answer, events):
    record = Record(0, 0, 0, "flat")
    stream = upgraded_stream(record, model_fingerprint=1, output_digest=OutputDigest(b"flat", b"", 1))
    assert (counts(stream), stream.table.outdated("default", READER)) == ({"old": 1}, (1, 0))
    changes = refreshed(stream, record, answer).table.tallies["default"].changes
    for tenure in ("now", "earlier"):
        assert (counts(stream), stream.table.outdated("default", READER)) == ({"flat": 1}, (0, 0))
        assert stream.table.tallies["default"].changes == changes and stream.events() == events
        refreshed(stream, record, answer, tenure)
    assert counts(stream) == {"flat": 1}

    recovered = Stream()
    rows = [(sent.key, decode(sent.value, Row)) for sent in stream.sent if sent.topic == "changelog"]
    recovered.table.apply(rows)
    assert (counts(recovered), recovered.table.outdated("default", READER)) == ({"flat": 1}, (0, 0))


def test_a_recount_calls_for_a_new_model_even_where_the_counts_are_the_same():
    record = Record(0, 0, 0, "old")
    stream = upgraded_stream(record)
    before = stream.table.tallies["default"].checksum
    assert refreshed(stream, record, "old").table.tallies["default"].checksum != before
    assert counts(stream) == {"old": 1}


def test_a_recount_never_overtakes_an_update():
    first = Record(0, 0, 0, "flat")
    stream = refreshed(upgraded_stream(first).do(Op.LIVE, Record(0, 1, 0, "house")), first, "flat")
    assert (counts(stream), stream.table.outdated("default", READER)) == ({"house": 1}, (0, 0))


def test_a_row_whose_record_is_gone_keeps_its_old_counts_and_stays_outdated_until_it_is_deleted():
    stream = refreshed(upgraded_stream(Record(0, 0, 0, "flat")), Record(0, 0, 0, None), "")
    assert (counts(stream), stream.table.outdated("default", READER)) == ({"old": 1}, (0, 1))
    assert stream.do(Op.LIVE, Record(0, 1, 0, None)).table.outdated("default", READER) == (0, 0)


def test_neither_new_spellings_nor_a_model_of_another_preset_pass_for_a_recount():
    record = Record(0, 0, 0, "flat")
    stream = upgraded_stream(record).do(Op.SPELL, record)
    stream.reader = RULES["paper"]
    refreshed(stream, record, "flat")
    assert (counts(stream), stream.table.outdated("default", READER)) == ({"old": 1}, (1, 0))


def test_a_version_that_waits_for_its_pipeline_has_no_outdated_counts():
    stream, record = Stream(), Record(0, 0, 0, "premier")
    stream.fails = DownloadError("No network.")
    assert stream.do(Op.LIVE, record).table.outdated("default", READER) == (0, 0)
    stream.fails = None
    assert stream.do(Op.AGAIN, record).table.get(b"a").reader == READER


@pytest.mark.parametrize(
    ("rate", "preset", "version", "expected"),
    [
        (500, "default", 3, Outdated(pending=1)),
        (0, "default", 3, Outdated(stalled=1)),
        (500, "paper", 3, Outdated(stalled=1)),
        (500, "default", None, Outdated(stalled=1)),
    ],
)
def test_a_recount_is_pending_only_where_the_refresh_can_do_it(rate, preset, version, expected):
    table = upgraded_stream(Record(0, 0, 0, "flat")).table
    served = SimpleNamespace(entry=version, model=DomainModel.blank(preset))
    context = SimpleNamespace(settings=Settings(refresh_rate=rate), serving={"default": served})
    assert outdated(context, table) == {"default": expected}


def test_a_replay_moves_a_listing_to_the_domain_that_new_settings_give_it():
    record = Record(0, 0, 0, "flat")
    stream = Stream().do(Op.LIVE, record)
    stream.decoder = InputDecoder(Settings(domain_field="id"))
    assert list(stream.do(Op.SPELL, record).table.tallies) == ["a"]


def test_no_event_goes_out_under_an_id_that_new_settings_do_not_give():
    record = Record(0, 0, 0, "flat")
    stream = Stream().do(Op.LIVE, record)
    stream.decoder = InputDecoder(Settings(id_field="text"))
    assert refreshed(stream, record, "FLAT").events() == ["flat"]
    assert len(stream.events(topics.DEAD_LETTERS)) == 1
