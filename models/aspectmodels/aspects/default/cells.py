"""A count or a measure in the cell, or on the line, after its key. The reader's phrases end with a line."""

from collections.abc import Sequence

from msgspec.structs import replace

from aspectmodels.aspects.building import ModifierType, modifier_of
from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.pairs import pairs
from aspectmodels.text.quantities import quantity_at

_TAGS = ("CD", "MEASURE")


def with_cell_values(document: Document, aspects: list[Aspect]) -> list[Aspect]:
    alone = {
        sentence[0].start
        for sentence in document.sentences
        if len(sentence) == 1 and sentence[0].tag in _TAGS
    }
    if not alone:
        return aspects
    values = {pair.key[-1].start: pair.value for pair in pairs(document) if pair.value[0].start in alone}
    return [
        _with_value(document.text, aspect, values[aspect.head.start], aspects)
        if aspect.head.start in values
        else aspect
        for aspect in aspects
    ]


def _with_value(text: str, aspect: Aspect, value: Sentence, others: Sequence[Aspect]) -> Aspect:
    """Only a plural is counted: "Size", then "10", is one size."""
    end = value[0].end
    is_apart = any(aspect.end <= other.start < end for other in others)
    if is_apart or aspect.negated or len(value) > 1 or (quantity := quantity_at(value, 0)) is None:
        return aspect
    is_count = value[0].tag == "CD" and aspect.head.lemma != aspect.head.text.lower()
    kind: ModifierType = "quantifier" if is_count else "qualifier"
    modifier = modifier_of(text, kind, aspect.label, value[0].start, end, quantity)
    return replace(aspect, text=text[aspect.start : end], end=end, modifiers=(*aspect.modifiers, modifier))
