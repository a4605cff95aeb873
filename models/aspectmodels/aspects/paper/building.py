"""From a tree over tokens to the aspect that an event carries."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from aspectmodels.aspects.tree import Tree
from aspectmodels.core.events import NEGATED, Aspect, Head, Modifier, Span, Status
from aspectmodels.text.batch import Columns
from aspectmodels.text.quantities import QUANTITY_TAGS, Quantity, quantity_at

ModifierType = Literal["qualifier", "quantifier"]


class HeadReading(Struct, frozen=True, gc=False):
    """What is known of the aspect that one token heads."""

    lemma: str
    label: str
    pattern: str


def build_aspect(
    text: str,
    tokens: Columns,
    tags: Sequence[str],
    tree: Tree,
    readings: Mapping[int, HeadReading],
    score: float,
    status: Status,
) -> Aspect:
    """`tokens` are the sentence."""
    reading, starts, ends = readings[tree.last], tokens.starts, tokens.ends
    label = reading.label.upper()
    modifiers = []
    for part in tree.modifiers:
        start, end = starts[part.first], ends[part.last]
        kind: ModifierType = (
            "quantifier" if part.first == part.last and tags[part.first] == "CD" else "qualifier"
        )
        quantity = nested = None
        if part.is_aspect:
            nested = build_aspect(text, tokens, tags, part, readings, score, status)
        elif tags[part.first] in QUANTITY_TAGS:
            quantity = quantity_at(tokens, range(len(tags)), part.first, tags[part.first])
        modifiers.append(modifier_of(text, kind, label, start, end, quantity, nested))
    head_start, head_end = starts[tree.last], ends[tree.last]
    start = starts[tree.first]
    end = max(head_end, modifiers[-1].end) if modifiers else head_end
    return Aspect(
        label,
        text[start:end],
        start,
        end,
        Head(text[head_start:head_end], reading.lemma, head_start, head_end),
        Span(text[head_start:head_end], head_start, head_end),
        score,
        status in NEGATED,
        reading.pattern,
        tuple(modifiers),
        status=status,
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
