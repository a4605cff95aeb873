"""Weighted hypotheses: the emerging patterns that Melo Mora and Toussaint (ICFCA 2015, section 3.2)
propose against noise. Unlike a strict hypothesis, one may have counter-examples.

A pattern's key is its attributes, joined by tabs. It stands for the concept that they generate.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from aspectmodels.core.events import Hypothesis
from aspectmodels.fca.stability import stability

# Only the strongest matches vote, so that an event can list every cause of its verdict.
MAX_VOTES = 20

# Every occurrence has this attribute, so its pattern carries the prior.
ANY = "candidate=any"

Attributes = Collection[str]


class WeightedPattern(Struct, frozen=True, array_like=True, gc=False):
    weight: float
    positives: int
    negatives: int
    stability: float

    def hypothesis(self, attributes: tuple[str, ...]) -> Hypothesis:
        if self.weight > 0:
            return Hypothesis("+", attributes, self.positives, self.stability, self.negatives, self.weight)
        return Hypothesis("-", attributes, self.negatives, self.stability, self.positives, self.weight)


Patterns = dict[str, WeightedPattern]


class Extents:
    """The positive and the negative rows of a context, and how many of each hold each key."""

    def __init__(self, positives: Sequence[Attributes], negatives: Sequence[Attributes]) -> None:
        self._sides = positives, negatives
        self._plus, self._minus = (Counter(chain.from_iterable(rows)) for rows in self._sides)

    def supports(self, at_least: int = 1) -> dict[str, tuple[int, int]]:
        keys = sorted(key for key, total in (self._plus + self._minus).items() if total >= at_least)
        return {key: (self._plus[key], self._minus[key]) for key in keys}

    def patterns(self, weights: Mapping[str, float]) -> Patterns:
        rounded = {key: round(weight, 2) for key, weight in sorted(weights.items())}
        stabilities = {}
        for rows, sign in zip(self._sides, (1, -1), strict=True):
            wanted = {key for key, weight in rounded.items() if weight * sign > 0}
            extents = defaultdict(list)
            for number, row in enumerate(rows):
                for key in wanted.intersection(row):
                    extents[key].append(number)
            stabilities.update(_stabilities(rows, extents))
        return {
            key: WeightedPattern(weight, self._plus[key], self._minus[key], stabilities[key])
            for key, weight in rounded.items()
            if key in stabilities
        }


def _stabilities(rows: Sequence[Attributes], extents: Mapping[str, list[int]]) -> dict[str, float]:
    """In a text that repeats itself, many keys have one extent, which is measured once."""
    known = {own: stability([rows[number] for number in own]) for own in set(map(tuple, extents.values()))}
    return {key: known[tuple(own)] for key, own in extents.items()}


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
