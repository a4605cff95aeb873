"""Aspect events as a table, one row an aspect, that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from aspectmodels.events import Aspect, AspectEvent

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
)


def write_aspects(events: Iterable[AspectEvent], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for event in events:
        for aspect in event.aspects:
            writer.writerows(map(inert, (event.id, event.domain, *row)) for row in _rows(aspect, None))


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
        "; ".join(count.text if count.value is None else _numbers(count.value) for count in counts),
        "; ".join(f"{_numbers(m.value)} {m.unit or ''}".strip() for m in qualifiers if m.value is not None),
    )
    for modifier in aspect.modifiers:
        if modifier.aspect:
            yield from _rows(modifier.aspect, aspect)


def _numbers(value: float | tuple[float, ...]) -> str:
    return " x ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
