"""How likely a noun is to name a feature, with no labels: log-odds summed from plain evidence.

Part of the evidence belongs to the head and is learned from the corpus; part belongs to the occurrence.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from aspectmodels.aspects import phrases as setting
from aspectmodels.aspects.phrases import CountedPhrase
from aspectmodels.text import english

CERTAIN = 20.0
_GENERIC = {"people": -3.5, "time": -4.5, "deal": -3.5, "filler": -3.0}


@dataclass(slots=True)
class Usage:
    """How one head is used: each field counts its phrases."""

    uses: int = 0
    named: int = 0
    described: int = 0
    left: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    forms: set[str] = field(default_factory=set)

    def share(self, count: int, expected: float) -> float:
        """Smoothed toward what is expected of any noun, so that rare heads are judged mildly."""
        return (count + 3 * expected) / (self.uses + 3)


def usages(phrases: Iterable[CountedPhrase]) -> dict[str, Usage]:
    seen: dict[str, Usage] = defaultdict(Usage)
    for phrase in phrases:
        usage = seen[phrase.lemma]
        usage.uses += phrase.uses
        usage.named += phrase.uses * phrase.tags[-1].startswith("NNP")
        usage.described += phrase.uses * any(not tag.startswith("NNP") for tag in phrase.tags[:-1])
        usage.left[phrase.left] += phrase.uses
        usage.right[phrase.right] += phrase.uses
        usage.forms.add(phrase.words[-1])
    return dict(seen)


def head_evidence(lemma: str, usage: Usage, corpus_words: int) -> dict[str, float]:
    general = math.log10(sum(10 ** english.zipf(form) for form in sorted({lemma, *usage.forms})))
    expected = corpus_words * 10 ** (max(general, 2.5) - 9)
    return {
        "keyness": min(2.0, math.log10((usage.uses + 1) / (expected + 1))),
        "commonness": max(0.0, general - 4),
        "named": usage.share(usage.named, 0.1),
        "described": usage.share(usage.described, 0.45),
        "of": usage.share(usage.right[setting.BEFORE_OF], 0.1),
        "judged": usage.share(usage.right[setting.BEFORE_PREDICATE], 0.02),
        "with": usage.share(usage.left[setting.AFTER_WITH], 0.08),
        "place": usage.share(usage.left[setting.AFTER_PLACE], 0.15),
        **{kind: float(lemma in english.words(kind)) for kind in _GENERIC},
    }


_HEAD_WEIGHTS = {
    "keyness": 1.0,
    "commonness": -0.7,
    "named": -2.0,
    "described": 1.0,
    "of": -2.0,
    "judged": 4.0,
    "with": 2.0,
    "place": -1.0,
    **_GENERIC,
}


def head_odds(lemma: str, usage: Usage, corpus_words: int) -> float:
    evidence = head_evidence(lemma, usage, corpus_words)
    return round(0.3 + sum(_HEAD_WEIGHTS[name] * value for name, value in evidence.items()), 2)


_LEFT_ODDS: Mapping[str, float] = {setting.AFTER_WITH: 0.7, setting.AFTER_PLACE: -0.4}
_RIGHT_ODDS: Mapping[str, float] = {setting.BEFORE_OF: -0.7, setting.BEFORE_PREDICATE: 0.7}


def occurrence_odds(tags: Sequence[str], left: str, right: str) -> float:
    odds = _LEFT_ODDS.get(left, 0.0) + _RIGHT_ODDS.get(right, 0.0)
    if tags[-1].startswith("NNP"):
        odds -= 2.5 if len(tags) > 1 and tags[-2].startswith("NNP") else 1.0
    if any(not tag.startswith("NNP") for tag in tags[:-1]):
        odds += 0.7
    return odds


def probability(odds: float) -> float:
    return round(1 / (1 + math.exp(-odds)), 3)
