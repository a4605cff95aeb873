"""From a tree over tokens to the aspect that an event carries."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from aspectmodels.aspects.tree import Tree, modifier_type
from aspectmodels.core.events import NEGATED, Aspect, Head, Modifier, Span, Status
from aspectmodels.text.document import Token
from aspectmodels.text.quantities import QUANTITY_TAGS, Quantity, quantity_at

ModifierType = Literal["qualifier", "quantifier"]


class HeadReading(Struct, frozen=True, gc=False):
    """What is known of the aspect that one token heads."""

    lemma: str
    label: str
    pattern: str
    term_start: int
    name: str | None = None


def build_aspect(
    text: str,
    tokens: Sequence[Token],
    tags: Sequence[str],
    tree: Tree,
    readings: Mapping[int, HeadReading],
    score: float,
    status: Status,
    offset: int = 0,
) -> Aspect:
    """`tokens` are the sentence. The tree and its tags begin at `offset` in it."""
    reading = readings[tree.last]
    label = reading.label.upper()
    modifiers = []
    for part in tree.modifiers:
        start, end = tokens[offset + part.first].start, tokens[offset + part.last].end
        kind = modifier_type(tags[part.first : part.last + 1])
        quantity = nested = None
        if part.is_aspect:
            nested = build_aspect(text, tokens, tags, part, readings, score, status, offset)
        elif tags[part.first] in QUANTITY_TAGS:
            quantity = quantity_at(tokens, offset + part.first, tags[part.first])
        modifiers.append(modifier_of(text, kind, label, start, end, quantity, nested))
    head = tokens[offset + tree.last]
    start, term_start = tokens[offset + tree.first].start, tokens[offset + reading.term_start].start
    end = max(head.end, modifiers[-1].end) if modifiers else head.end
    return Aspect(
        label,
        text[start:end],
        start,
        end,
        Head(text[head.start : head.end], reading.lemma, head.start, head.end),
        Span(text[term_start : head.end], term_start, head.end),
        score,
        status in NEGATED,
        reading.pattern,
        tuple(modifiers),
        reading.name,
        status,
    )


def modifier_of(
    text: str,
    kind: ModifierType,
    label: str,
    start: int,
    end: int,
    quantity: Quantity | None,
    nested: Aspect | None = None,
) -> Modifier:
    label, text = f"{label}-{kind.upper()}", text[start:end]
    if quantity is None:
        return Modifier(kind, label, text, start, end, None, None, nested)
    # "2000 rooms" are counted, though the number alone looks like a year.
    sort = "count" if quantity.kind == "year" and kind == "quantifier" else quantity.kind
    return Modifier(kind, label, text, start, end, quantity.value, quantity.unit, None, sort, quantity.bound)
