"""Weighted hypotheses: the emerging patterns that Melo Mora and Toussaint (ICFCA 2015, section 3.2)
propose against noise. Unlike a strict hypothesis, one may have counter-examples.

A pattern's key is its attributes, joined by tabs. It stands for the concept that they generate.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct

from aspectmodels.events import Hypothesis
from aspectmodels.terms.stability import stability

# Only the strongest matches vote, so that an event can list every cause of its verdict.
MAX_VOTES = 20

# Every occurrence has this attribute, so its pattern carries the prior.
ANY = "candidate=any"

Row = Collection[str]


class Pattern(Struct, frozen=True, array_like=True, gc=False):
    weight: float
    positives: int
    negatives: int
    stability: float

    def hypothesis(self, attributes: tuple[str, ...]) -> Hypothesis:
        if self.weight > 0:
            return Hypothesis("+", attributes, self.positives, self.stability, self.negatives, self.weight)
        return Hypothesis("-", attributes, self.negatives, self.stability, self.positives, self.weight)


Patterns = dict[str, Pattern]


class Extents:
    """The positive and the negative rows that hold each key."""

    def __init__(self, positives: Iterable[Row], negatives: Iterable[Row]) -> None:
        self._rows: dict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((positives, negatives)):
            for row in rows:
                for key in row:
                    self._rows[key][side].append(row)

    def supports(self) -> dict[str, tuple[int, int]]:
        return {key: (len(plus), len(minus)) for key, (plus, minus) in sorted(self._rows.items())}

    def patterns(self, weights: Mapping[str, float]) -> Patterns:
        patterns = {}
        for key, weight in sorted(weights.items()):
            plus, minus = self._rows[key]
            if (rounded := round(weight, 2)) and (extent := plus if weight > 0 else minus):
                patterns[key] = Pattern(rounded, len(plus), len(minus), stability(extent))
        return patterns


def strongest(patterns: Patterns, keys: Iterable[str]) -> list[str]:
    matched = sorted([(-abs(patterns[key].weight), key) for key in keys if key in patterns])
    return [key for _, key in matched[:MAX_VOTES]]


def as_hypotheses(patterns: Patterns, keys: Sequence[str], term: str | None = None) -> tuple[Hypothesis, ...]:
    """The hypotheses of a candidate's own context open with the candidate, as in the paper."""
    if term is None:
        return tuple(patterns[key].hypothesis(tuple(key.split("\t"))) for key in keys)
    return tuple(
        patterns[key].hypothesis((term,) if key == ANY else (term, *key.split("\t"))) for key in keys
    )
