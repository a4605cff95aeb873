"""Aspect events as a table, one row an aspect."""

from collections.abc import Iterable, Iterator

from aspectmodels.core.events import Aspect, AspectEvent, Modifier

COLUMNS = (
    "id",
    "domain",
    "label",
    "text",
    "start",
    "end",
    "head",
    "term",
    "negated",
    "score",
    "parent",
    "qualifiers",
    "quantity",
    "measures",
    "name",
    "status",
)
BOUNDS = {"at_least": "at least ", "at_most": "up to ", None: ""}


def aspect_rows(events: Iterable[AspectEvent]) -> Iterator[tuple[object, ...]]:
    """The header comes first."""
    yield COLUMNS
    for event in events:
        for aspect in event.aspects:
            yield from ((event.id, event.domain, *row) for row in _rows(aspect, None))


def _rows(aspect: Aspect, parent: Aspect | None) -> Iterator[tuple[object, ...]]:
    """A nested aspect has a row of its own, which names its parent."""
    qualifiers = [modifier for modifier in aspect.modifiers if modifier.type == "qualifier"]
    counts = [modifier for modifier in aspect.modifiers if modifier.type == "quantifier"]
    yield (
        aspect.label,
        aspect.text,
        aspect.start,
        aspect.end,
        aspect.head.lemma,
        aspect.term.text,
        str(aspect.negated).lower(),
        aspect.score,
        parent.label if parent else "",
        "; ".join(modifier.text for modifier in qualifiers),
        "; ".join(count.text if count.value is None else amount(count) for count in counts),
        "; ".join(amount(m) for m in qualifiers if m.value is not None),
        aspect.name or "",
        aspect.known_status,
    )
    for modifier in aspect.modifiers:
        if modifier.aspect:
            yield from _rows(modifier.aspect, aspect)


def amount(modifier: Modifier) -> str:
    """As in "10 to 12 kg" and "up to 6". A spreadsheet would take "10-12" for a date."""
    if modifier.value is None:
        return ""
    joint = " to " if modifier.kind == "range" else " x "
    return BOUNDS[modifier.bound] + quantity(modifier.value, modifier.unit, joint)


def quantity(value: float | tuple[float, ...], unit: str | None = None, joint: str = " x ") -> str:
    """As in 2, 850 sqft and 120 x 60 cm."""
    numbers = joint.join(f"{number:.15g}" for number in (value if isinstance(value, tuple) else (value,)))
    return f"{numbers} {unit}" if unit else numbers
