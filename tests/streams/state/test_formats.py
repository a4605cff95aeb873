"""Records as release 0.1 stored them. Every later release must read these files: never regenerate them."""

import json
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from aspectmodels import extract
from aspectmodels.core.counts import merge
from aspectmodels.core.events import AspectEvent, TermEvent
from aspectmodels.learner import induce
from aspectmodels.model import Model
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectstream.state.catalogue import Catalogue, Provenance, Version
from aspectstream.state.control import (
    Activity,
    Answer,
    Board,
    Flush,
    Heartbeat,
    Replay,
    Report,
    Request,
    RowTally,
    Snapshot,
)
from aspectstream.state.rows import FormatError, Row, Stage, decode, decode_shard, pack, unpack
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


def test_stored_counts_and_labels_still_induce():
    rows = json.loads((FIXTURES / "rows-1.json").read_text())
    listing, label = (decode(bytes.fromhex(rows[table]), Row).payload for table in ("listings", "labels"))
    model = induce(merge(*[unpack(listing)] * 5), [unpack(label, LabelEvidence)])
    assert model.listings == 5 and {"bedroom", "garden"} <= model.aspects.heads.keys()
    assert model.terms != induce(merge(*[unpack(listing)] * 5)).terms


def test_events_lose_no_field():
    stored = json.loads((FIXTURES / "events-1.json").read_text())
    for topic, kind in (("aspects", AspectEvent), ("term-validations", TermEvent)):
        assert json.loads(msgspec.json.encode(msgspec.convert(stored[topic], kind))) == stored[topic]
