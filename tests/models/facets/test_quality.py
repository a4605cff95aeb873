"""Floors for the facets of a domain that nothing is known of."""

import json
from pathlib import Path

import pytest
from fitting.notation import read_written

import aspectmodels
from aspectmodels import Model
from aspectmodels.network.heads import NAMES
from aspectmodels.text.quantities import convert

HERE = Path(__file__).parent
# Model-written and model-labelled. Nothing is fitted on these, nor on the probes.
LABELLED = list(read_written(HERE / "labelled.txt"))
PROBES = list(map(json.loads, (HERE / "probes.jsonl").read_text().splitlines()))
F1_FLOOR, PROBES_FLOOR = 80, 52


def label_of(facet):
    if isinstance(facet.value, bool):
        return "feature" if facet.value else "lacks"
    if facet.name == "rent":
        return "price"
    return facet.name if facet.name in NAMES else f"part {facet.name.split()[-1]}"


def test_f1_stays_above_the_floor():
    right = found = 0
    for row, event in zip(
        LABELLED, aspectmodels.extract([row["text"] for row in LABELLED], Model({})), strict=True
    ):
        found += len(event.facets)
        for label in row["facets"]:
            [(start, end)] = label["spans"]
            right += any(
                label_of(f) == label["name"] and f.start < end and start < f.end for f in event.facets
            )
    assert 200 * right / (found + sum(len(row["facets"]) for row in LABELLED)) >= F1_FLOOR


def fits(wanted, facet):
    value = wanted.get("value")
    if isinstance(value, bool):
        return facet.value is value and wanted["name"] in facet.name
    if wanted.get("name", facet.name) != facet.name or value is None:
        return wanted.get("name", facet.name) == facet.name
    if isinstance(value, str):
        return value.lower() in f"{facet.value} {facet.text}".lower()
    is_number = type(facet.value) in (int, float)
    return is_number and convert(facet.value, facet.unit, wanted.get("unit")) == pytest.approx(
        value, rel=0.01
    )


def test_most_hard_cases_have_what_they_must_and_nothing_that_they_must_not():
    failed = [
        probe["id"]
        for probe, event in zip(PROBES, aspectmodels.extract(PROBES, Model({})), strict=True)
        if not all(any(fits(wanted, facet) for facet in event.facets) for wanted in probe["has"])
        or any(fits(unwanted, facet) for facet in event.facets for unwanted in probe["not"])
    ]
    assert len(PROBES) - len(failed) >= PROBES_FLOOR, failed
