"""What labels changed: the same listings, read by the model before them and by the model after."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from aspectmodels.core.events import with_nested
from aspectstream.web.analysis import Analysis
from aspectstream.web.mentions import Mention
from aspectstream.web.passages import Quotation, quote

SHOWN_CHANGES = 2

Kind = Literal["aspect", "verdict"]
Readings = dict[tuple[int, int], str]


class ChangedReading(Struct, frozen=True):
    """`before` and `after` are verdicts, or an aspect's term. Either is None where there is none."""

    kind: Kind
    passage: Quotation
    before: str | None
    after: str | None


class Effect(Struct, frozen=True):
    """So many `verdicts` and `aspects` changed in `listings` sampled. `examples` are the first of each."""

    listings: int
    verdicts: int
    aspects: int
    examples: list[ChangedReading]


def compare(mentions: Sequence[Mention], before: Sequence[Analysis], after: Sequence[Analysis]) -> Effect:
    verdicts: list[ChangedReading] = []
    aspects: list[ChangedReading] = []
    for mention, old, new in zip(mentions, before, after, strict=True):
        verdicts += _changes("verdict", mention, _verdicts(old), _verdicts(new))
        aspects += _changes("aspect", mention, _aspects(old), _aspects(new))
    examples = aspects[:SHOWN_CHANGES] + verdicts[:SHOWN_CHANGES]
    return Effect(len(mentions), len(verdicts), len(aspects), examples)


def _verdicts(analysis: Analysis) -> Readings:
    return {(each.start, each.end): each.verdict for each in analysis.validations}


def _aspects(analysis: Analysis) -> Readings:
    """By their heads, so that one whose term has new bounds counts once. A score is no change."""
    return {(each.head.start, each.head.end): each.term.text for each in with_nested(analysis.aspects)}


def _changes(kind: Kind, mention: Mention, old: Readings, new: Readings) -> Iterator[ChangedReading]:
    for start, end in sorted(old.keys() | new.keys()):
        if (before := old.get((start, end))) != (after := new.get((start, end))):
            passage = quote(mention.text, mention.offset + start, mention.offset + end)
            yield ChangedReading(kind, passage, before, after)
