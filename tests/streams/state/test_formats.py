"""Records as the releases stored them: files ending in 1 by e3592cd, and in 2 by cf09b4d.

Every later release must read these files, so never regenerate them.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from aspectmodels import extract
from aspectmodels.core.counts import merge
from aspectmodels.core.events import AspectEvent, TermEvent
from aspectmodels.core.presets import RULES
from aspectmodels.learning import induce
from aspectmodels.storage.model import Model
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectstream.state import control
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue, Provenance, Version
from aspectstream.state.control import (
    Activity,
    Answer,
    Flush,
    Heartbeat,
    Replay,
    Report,
    Request,
    RowTally,
    Snapshot,
)
from aspectstream.state.rows import FormatError, OutputDigest, Row, Stage, decode, decode_shard, pack, unpack
from aspectstream.state.versions import Position
from aspectstream.state.work import Op, Task, Ticket
from aspectstream.wire.dead_letters import Refusal

FIXTURES = Path(__file__).with_name("fixtures")

TEXT = "A flat with two large bedrooms and a private garden near a park."
COUNTS = {"n": 1, "x\tcafé": 2}
POSITION = Position(2, 17, 1_800_000_000_000)
ROW = Row(41, POSITION, "homes", Stage.FINAL, pack(COUNTS))
DELETED = Row(42, POSITION, "", Stage.DELETED)
TICKET = Ticket(Op.COUNT, POSITION, b"key", (5, 6), "copy")
TALLY = RowTally([0, 1, 0, 9], 77, 12)
NOTES = [
    ("w", Heartbeat("w", "running", True, [0], 1.0, 2.0, 12.0, {"homes": 3}, {}, {}, None, Activity(5))),
    ("listings/2", Report(18, {"homes": TALLY})),
    ("homes", Flush("t")),
    ("2/homes", Snapshot("t", [4], TALLY)),
    ("r", Request("induce", "homes", 1.0)),
    ("r", Answer(2.0, {"homes": 3})),
    (
        "latest",
        Replay("p", 1.0, phase="counts", ranges={"listings/2": (3, 18)}, orthographies={"homes": (5,)}),
    ),
]
VERSION = Version(
    key="k",
    domain="homes",
    version=3,
    created=1.0,
    origin="replay",
    digest="d",
    listings=10,
    labels=2,
    provisional=False,
    size=9,
    sha256="s",
    chunks=[7],
    basis=Provenance(77, 3, "u", 12),
)
REFUSAL = Refusal("no_text", "Add a text.", "listings", 2, 17)


@pytest.fixture(scope="module")
def stored():
    return json.loads((FIXTURES / "records-1.json").read_text())


def test_table_and_work_records(stored):
    row = decode(bytes.fromhex(stored["row"]), Row)
    assert (row.sequence, row.position, row.domain, row.stage) == (41, POSITION, "homes", Stage.FINAL)
    assert unpack(row.payload) == decode_shard(bytes.fromhex(stored["shard"])) == COUNTS
    assert decode(bytes.fromhex(stored["deleted_row"]), Row) == DELETED
    assert (row.epoch, row.history, row.refused, row.waiting) == (None, None, False, None)
    headers = [("ticket", bytes.fromhex(stored["ticket"]))]
    assert (
        Task.of(SimpleNamespace(key=b"a", value=None, headers=headers, partition=0, offset=0)).ticket
        == TICKET
    )


def test_control_and_models_records(stored):
    board, catalogue = Board(), Catalogue()
    for view, topic in ((board, "control"), (catalogue, "models")):
        for key, value in stored[topic].items():
            view.apply(key.encode(), json.dumps(value).encode())
    assert [(name, board.all(type(note))[name]) for name, note in NOTES] == NOTES
    assert (catalogue.versions("homes"), catalogue.pins) == ([VERSION], {"homes": 3})


def test_table_and_work_records_of_the_second_release():
    stored = json.loads((FIXTURES / "records-2.json").read_text())
    row, waiting = (decode(bytes.fromhex(stored[name]), Row) for name in ("row", "waiting_row"))
    assert (row.sequence, row.position, row.epoch, unpack(row.payload)) == (41, POSITION, 1, COUNTS)
    assert (row.history.newest, row.history.revision, row.refused) == (POSITION, 5, True)
    assert (row.model_fingerprint, row.output_digest) == (99, OutputDigest(b"12345678", b"1234", 10))
    assert (waiting.stage, waiting.waiting) == (Stage.DOUBTFUL, (b"key", b"value"))
    ticket = Ticket(Op.AGAIN, POSITION, b"key", epoch=1, revision=5, refresh="tenure")
    assert decode(bytes.fromhex(stored["ticket"]), Ticket) == ticket


def test_control_and_models_records_of_the_second_release():
    stored, board, catalogue = json.loads((FIXTURES / "records-2.json").read_text()), Board(), Catalogue()
    for view, topic in ((board, "control"), (catalogue, "models")):
        for key, value in stored[topic].items():
            view.apply(key.encode(), json.dumps(value).encode())
    for key, value in stored["control"].items():
        kind, _, name = key.partition("/")
        read = json.loads(msgspec.json.encode(board.all(getattr(control, kind))[name]))
        assert value.items() <= read.items()
    assert (catalogue.versions("homes"), catalogue.pins) == ([VERSION], {"homes": 3})
    assert catalogue.next_number("gone") == 7
    assert [(own.kind, own.name, own.into) for own in catalogue.corrections("homes")] == [
        ("head", "kitchen", None),
        ("facet", "garden", "outdoor space"),
    ]


def test_dead_letter_headers(stored):
    assert (
        Refusal.from_headers((name, value.encode()) for name, value in stored["dead_letter"].items())
        == REFUSAL
    )


def test_a_newer_format_is_not_misread(stored):
    with pytest.raises(FormatError, match="upgrade"):
        decode(b"\x02" + bytes.fromhex(stored["row"])[1:], Row)
    board = Board()
    board.apply(b"Report/listings/2", b'{"format": 2, "position": 5}')
    assert board.all(Report) == {}


def test_a_model_file_still_extracts():
    (event,) = extract([TEXT], Model.load(FIXTURES / "homes-1.model"), jobs=1)
    assert not event.model.provisional
    assert {aspect.label for aspect in event.aspects} >= {"BEDROOM", "GARDEN"}


def test_a_model_file_keeps_its_digest_labels_and_overrides():
    model = Model.load(FIXTURES / "homes-2.model")
    own = model.domains["realestate"]
    assert own.digest == "3999d69ca8ae075c3b348b78772f9a83ae86fc51cd10e5e25af05a635fc446eb"
    assert own.listings == 300 and own.terms.labelled
    text = "A flat with a modern kitchen, a sunny balcony and a private garden."
    (event,) = extract([{"id": "a", "domain": "realestate", "text": text}], model)
    heads, facets = {aspect.label for aspect in event.aspects}, {facet.name for facet in event.facets}
    assert "GARDEN" in heads and "KITCHEN" not in heads
    assert "outdoor space" in facets and facets.isdisjoint({"garden", "balcony"})


def test_a_model_file_still_reads_its_sellers_fields_within_3_f1():
    """Each line has an unseen text, its seller's `fields`, and what the release `read` from the text."""
    lines = [json.loads(line) for line in (FIXTURES / "fields-2.jsonl").read_text().splitlines()]
    true = {(n, *field) for n, line in enumerate(lines) for field in line["fields"].items()}

    def f1(found):
        return 200 * len(found & true) / (len(found) + len(true))

    listings = [{"id": n, "domain": "realestate", "text": line["text"]} for n, line in enumerate(lines)]
    events = enumerate(extract(listings, Model.load(FIXTURES / "homes-2.model")))
    now = {(n, f.name, f.value) for n, event in events for f in event.facets if f.basis == "attributes"}
    then = {(n, *field) for n, line in enumerate(lines) for field in line["read"]}
    assert f1(then) > 90 and f1(now) >= f1(then) - 3


@pytest.mark.parametrize(("number", "row"), [(1, "listings"), (2, "listings"), (2, "listings_with_fields")])
def test_stored_counts_and_labels_still_induce(number, row):
    rows = json.loads((FIXTURES / f"rows-{number}.json").read_text())
    assert decode(bytes.fromhex(rows[row]), Row).reader not in RULES.values()
    listing, label = (decode(bytes.fromhex(rows[table]), Row).payload for table in (row, "labels"))
    model = induce(merge(*[unpack(listing)] * 5), [unpack(label, LabelEvidence)])
    assert model.listings == 5 and {"bedroom", "garden"} <= model.aspects.heads.keys()
    assert model.terms != induce(merge(*[unpack(listing)] * 5)).terms


@pytest.mark.parametrize("number", [1, 2])
def test_events_lose_no_field(number):
    stored = json.loads((FIXTURES / f"events-{number}.json").read_text())
    for topic, kind in (("aspects", AspectEvent), ("term-validations", TermEvent)):
        assert json.loads(msgspec.json.encode(msgspec.convert(stored[topic], kind))) == stored[topic]
