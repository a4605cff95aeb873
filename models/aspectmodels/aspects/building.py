"""From a tree over tokens to the aspect that an event carries."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from aspectmodels.aspects.tree import Tree, modifier_type
from aspectmodels.core.events import Aspect, Head, Modifier, Span
from aspectmodels.text.document import Token
from aspectmodels.text.quantities import QUANTITY_TAGS, quantity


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
    negated: bool,
) -> Aspect:
    reading = readings[tree.last]
    label = reading.label.upper()
    modifiers = []
    for part in tree.modifiers:
        start, end = tokens[part.first].start, tokens[part.last].end
        kind = modifier_type(tags[part.first : part.last + 1])
        value = unit = nested = None
        if part.is_aspect:
            nested = build_aspect(text, tokens, tags, part, readings, score, negated)
        elif tags[part.first] in QUANTITY_TAGS:
            value, unit = quantity(tokens[part.first].form, tags[part.first])
        modifiers.append(
            Modifier(kind, f"{label}-{kind.upper()}", text[start:end], start, end, value, unit, nested)
        )
    head = tokens[tree.last]
    start, term_start = tokens[tree.first].start, tokens[reading.term_start].start
    end = max(head.end, modifiers[-1].end) if modifiers else head.end
    return Aspect(
        label,
        text[start:end],
        start,
        end,
        Head(text[head.start : head.end], reading.lemma, head.start, head.end),
        Span(text[term_start : head.end], term_start, head.end),
        score,
        negated,
        reading.pattern,
        tuple(modifiers),
        reading.name,
    )
