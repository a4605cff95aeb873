"""Numbers, status and markup, from a text to its event.

A row of readings.jsonl has `values` and `no_values`, a head's `counts` and `status`, and the heads that are
`not_present` or are `no_heads`.
"""

import json
from pathlib import Path

import pytest

from aspectmodels.aspects.status import span_status
from aspectmodels.core.events import with_nested
from aspectmodels.core.records import Listing
from aspectmodels.pipeline import DomainReader, Extractor, first_reading
from aspectmodels.storage.model import DomainModel
from aspectmodels.text.quantities import convert

ROWS = list(map(json.loads, Path(__file__).with_name("readings.jsonl").read_bytes().splitlines()))


@pytest.fixture(scope="module")
def event_of(homes_model, analyser):
    """Under the model of the sample's homes, or as in a new domain."""
    homes = Extractor(homes_model.domains["realestate"], analyser, version=1)
    new = Extractor(DomainModel.blank(), analyser, version=0)

    def event_of(row):
        extractor = homes if row["domain"] in ("realestate", "lodging") else new
        return extractor.extract([Listing("x", row["text"])])[0]

    return event_of


@pytest.mark.parametrize("row", ROWS, ids=[row["id"] for row in ROWS])
def test_a_reading(event_of, row):
    event = event_of(row)
    aspects = list(with_nested(event.aspects))
    carriers = [*(modifier for aspect in aspects for modifier in aspect.modifiers), *event.facets]
    amounts = [(own.value, own.unit) for own in carriers if type(own.value) in (int, float, tuple)]

    def of(head):
        return [aspect for aspect in aspects if aspect.head.text.lower() == head]

    for value, unit in row.get("values", ()):
        assert pytest.approx(value, rel=0.005) in [convert(*amount, unit) for amount in amounts]
    assert not set(row.get("no_values", ())) & {value for value, _ in amounts}
    for head, count in row.get("counts", {}).items():
        assert [m.value for aspect in of(head) for m in aspect.modifiers if m.type == "quantifier"] == [count]
    for head, status in row.get("status", {}).items():
        assert {aspect.status for aspect in of(head)} == {status}
    for head in row.get("not_present", ()):
        assert "present" not in {aspect.status for aspect in of(head)}
    assert not [head for head in row.get("no_heads", ()) if of(head)]


@pytest.mark.parametrize(
    ("text", "word", "status"),
    [
        ("From a no pets home.", "home", "present"),
        ("From a no pets home.", "pets", "absent"),
        ("Sorry, no dogs of any size.", "size", "present"),
        ("There has not been a better kitchen.", "kitchen", "present"),
        ("There is never a shortage of parking.", "parking", "present"),
        ("Table and chairs in picture not included", "chairs", "absent"),
        ("The glue stained the glass.", "glue", "present"),
        ("No one really needs a printer.", "printer", "present"),
        ("Will need a truck.", "truck", "present"),
        ("Two desks in need of new homes.", "homes", "present"),
        ("It needs 3 batteries, which are included.", "batteries", "present"),
        ("It needs 3 batteries, not included.", "batteries", "needed"),
        ("The house requires modernisation and benefits from a garden.", "benefits", "present"),
        ("Can be used as a router.", "router", "present"),
        ("The lounge can be used as a bedroom.", "bedroom", "possible"),
        ("Loft with potential to extend subject to consents.", "consents", "present"),
        ("A potential building plot.", "plot", "present"),
        ("Like new sofa", "new", "absent"),
    ],
)
def test_where_a_status_stops(homes_model, text, word, status):
    DomainReader(homes_model.domains["realestate"]).read(reading := first_reading([text]))
    start = text.index(word)
    assert span_status(reading.document(0), start, start + len(word)) == status
