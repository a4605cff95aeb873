"""A count or a measure in the cell, or on the line, after its key. A phrase ends with its line."""

from msgspec.structs import replace

from aspectmodels.aspects.paper.building import ModifierType, modifier_of
from aspectmodels.core.events import Aspect
from aspectmodels.network.reader import Reading
from aspectmodels.text.document import Sentence
from aspectmodels.text.pairs import pairs
from aspectmodels.text.quantities import read_quantity

_VALUE_TAGS = ("CD", "MEASURE")


def with_cell_values(reading: Reading, listing: int, aspects: list[Aspect]) -> list[Aspect]:
    batch = reading.batch
    lone = (first for first, end in batch.sentence_rows(listing) if first + 1 == end)
    if not (alone := {batch.starts[row] for row in lone if batch.shapes.get(row) in _VALUE_TAGS}):
        return aspects
    document = reading.document(listing)
    values = {pair.key[-1].start: pair.value for pair in pairs(document) if pair.value[0].start in alone}
    following = [*(aspect.start for aspect in aspects[1:]), len(document.text)]
    return [
        _with_value(document.text, aspect, values[aspect.head.start], start)
        if aspect.head.start in values
        else aspect
        for aspect, start in zip(aspects, following, strict=False)
    ]


def _with_value(text: str, aspect: Aspect, value: Sentence, next_aspect: int) -> Aspect:
    """Only a plural is counted: "Size", then "10", is one size."""
    end, quantity = value[0].end, read_quantity(value[0].form, value[0].tag)
    if next_aspect < end or aspect.negated or len(value) > 1 or quantity is None:
        return aspect
    is_count = value[0].tag == "CD" and aspect.head.lemma != aspect.head.text.lower()
    kind: ModifierType = "quantifier" if is_count else "qualifier"
    modifier = modifier_of(text, kind, aspect.label, value[0].start, end, quantity)
    return replace(aspect, text=text[aspect.start : end], end=end, modifiers=(*aspect.modifiers, modifier))
