"""The kinds of feature that depend on more than a piece's form. A text has a byte a piece for each."""

from collections.abc import Iterable
from functools import lru_cache
from typing import get_args

from aspectmodels.core.events import QuantityKind
from aspectmodels.text.quantities import UNITS, dimension


class FeatureVocabulary:
    """The feature that each byte stands for. An empty one is no feature."""

    def __init__(self, features: Iterable[str]) -> None:
        self.features = tuple(features)
        self.codes = {feature: code for code, feature in enumerate(self.features)}
        assert len(self.features) <= 256


class SpanVocabulary(FeatureVocabulary):
    """For features that say where a piece lies in a span. `marks` codes each name's `span_features`."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        features = {name: span_features(kind, name) for name in names}
        super().__init__(["", *(feature for own in features.values() for feature in own)])
        self.marks = {name: tuple(map(self.codes.__getitem__, own)) for name, own in features.items()}


@lru_cache(maxsize=10_000)
def span_features(kind: str, name: str) -> tuple[str, ...]:
    """Those of an inner piece, the last, the first, and the only one."""
    return tuple(f"{kind}{name} {edges}" for edges in ("00", "01", "10", "11"))


# What lies before a piece: in a token, between tokens, or between sentences.
GAPS = FeatureVocabulary(["", "g-", "g_", "g+", "g ", "g  ", "g.", "g|"])
NO_GAP, IN_TOKEN, SPACE_IN_TOKEN, GLUED, SPACE, WIDE, STOP, BAR = range(8)
NEXT_GAPS = FeatureVocabulary(f">{gap}" for gap in GAPS.features)
# How many words into the text a piece is, its line and its part of that, and whether it comes twice.
PLACES = FeatureVocabulary(f"p{letter}" for letter in "abcdefghij")
LINES, PARTS_OF_A_LINE = 3, 4
PARTS = FeatureVocabulary(f"l{line}{part}" for line in range(LINES) for part in range(PARTS_OF_A_LINE))
REPEATS = FeatureVocabulary(["", "u first", "u again"])

AMOUNTS = SpanVocabulary("q", ["number", *map(dimension, UNITS), *get_args(QuantityKind)])
CODES = SpanVocabulary(
    "k",
    (f"{sort} {size} {twice}" for sort in ("upper", "digits", "mixed") for size in "0123" for twice in "01"),
)
ASPECT_PARTS = ("head", "term", "qualifier", "quantifier")
ASPECT_ROLES = SpanVocabulary(
    "r", (f"{order} {part}" for order in ("first", "later") for part in ASPECT_PARTS)
)
