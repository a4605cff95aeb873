"""A floor for the facets of a domain that nothing is known of."""

from pathlib import Path

from fitting.notation import read_written

import aspectmodels
from aspectmodels import Model
from aspectmodels.network.heads import NAMES

HERE = Path(__file__).parent
# Model-written and model-labelled. Nothing is fitted on these.
LABELLED = list(read_written(HERE / "labelled.txt"))
F1_FLOOR = 80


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
