"""How likely a noun is to name a feature, with no labels: log-odds summed from plain evidence.

Part of the evidence belongs to the head and is learned from the corpus; part belongs to the
occurrence. The weights are round numbers, the same in every domain.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from aspectmodels.aspects import phrases as setting
from aspectmodels.aspects.phrases import CountedPhrase
from aspectmodels.text.en import english
from aspectmodels.text.en.chunking import phrase_letters

CERTAIN = 20.0
FEATURE_ODDS = 0.5
_COUNTS_A_FEATURE = re.compile("C[-J]{0,2}N.*[NP]$")


@dataclass(slots=True)
class Usage:
    """How one head is used: each field counts its phrases."""

    uses: int = 0
    named: int = 0
    in_names: int = 0
    described: int = 0
    uncounted: int = 0
    left: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    right: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    forms: set[str] = field(default_factory=set)

    def excess(self, count: int, expected: float) -> float:
        """The share of uses beyond what any noun has, shrunk so that rare heads are judged mildly."""
        return (count - expected * self.uses) / (self.uses + 3)


def usages(phrases: Iterable[CountedPhrase]) -> dict[str, Usage]:
    seen: dict[str, Usage] = defaultdict(Usage)
    for phrase in phrases:
        usage = seen[phrase.lemma]
        kinds = phrase_letters(phrase.tags)
        if kinds.endswith("PP"):
            # "Hyde Park" says nothing of a park.
            usage.in_names += phrase.uses
            continue
        usage.uses += phrase.uses
        usage.named += phrase.uses * (kinds[-1] == "P")
        usage.described += phrase.uses * _is_described(kinds)
        usage.uncounted += phrase.uses * ("C" not in kinds)
        usage.left[phrase.left] += phrase.uses
        usage.right[phrase.right] += phrase.uses
        usage.forms.add(phrase.words[-1])
    return dict(seen)


def evaluativeness(word_uses: Mapping[str, int]) -> float:
    """From 0 for descriptions to 1 for reviews, which tell in the first person and the past tense.

    Private sellers write "I" too, but seldom "was".
    """
    thousands = sum(word_uses.values()) / 1000 + 1
    personal = sum(word_uses.get(word, 0) for word in ("i", "my", "me", "we")) / thousands
    past = sum(word_uses.get(word, 0) for word in ("was", "were")) / thousands
    return round(max(0.0, min(1.0, (personal - 15) / 15, (past - 5) / 5)), 2)


def head_odds(lemma: str, usage: Usage, corpus_words: int, evaluative: float) -> float:
    general = math.log10(sum(10 ** english.zipf(form) for form in sorted({lemma, *usage.forms})))
    expected = corpus_words * 10 ** (max(general, 3.0) - 9)
    # How many times commoner the word is here than in general English; ten until the corpus says otherwise.
    keyness = min(2.5, math.log10((usage.uses + 3) / (expected + 0.3)))
    left, right = usage.left, usage.right
    # A review's aspects are the parts of "this laptop" or "my laptop", and not the laptop itself.
    pointed_at = usage.excess(left[setting.AFTER_THIS] + left[setting.AFTER_OWNER], 0.08)
    reviewed = 10.0 * max(0.0, pointed_at) + min(4.0, 3000 * left[setting.AFTER_THIS] / (corpus_words + 1))
    odds = (
        -0.6
        + 1.2 * keyness
        - usage.excess(usage.named, 0.1)
        * (1.0 + 6.0 * max(0.0, usage.excess(left[setting.AFTER_PLACE], 0.15)))
        - 1.5 * usage.in_names / (usage.in_names + 3 * usage.uses + 3)
        + 1.5 * usage.excess(usage.described, 0.45)
        - 2.5 * usage.excess(right[setting.BEFORE_OF], 0.1)
        + 6.0 * usage.excess(right[setting.BEFORE_PREDICATE], 0.02)
        + 3.0 * usage.excess(left[setting.AFTER_WITH], 0.08)
        + 1.0 * usage.excess(left[setting.IN_LIST], 0.2)
        - 1.0 * usage.excess(left[setting.AFTER_PLACE], 0.15)
        - 2.0 * usage.excess(left[setting.AFTER_OWNER], 0.03)
        + evaluative * (0.6 * math.log10(usage.uses + 1) - 0.8 - reviewed)
        + (1 - evaluative) * 3.0 * usage.excess(left[setting.AFTER_THIS], 0.03)
        + _kind_odds(lemma, evaluative)
    )
    return round(odds, 2)


def _kind_odds(lemma: str, evaluative: float) -> float:
    """Reviews judge the staff and the price; to a listing they are no features."""
    if len(lemma) == 1 or any(character.isdigit() for character in lemma):
        return -3.0
    if lemma in english.words("time"):
        return -4.5
    if any(lemma in english.words(kind) for kind in ("people", "deal", "distance")):
        return -4.5 + 3.6 * evaluative
    if lemma in english.words("filler"):
        return -2.5
    return 1.0 if lemma in english.words("attributes") else 0.0


_LEFT_ODDS = {
    setting.AFTER_WITH: 0.7,
    setting.IN_LIST: 0.2,
    setting.AFTER_PLACE: -0.3,
    setting.AFTER_OWNER: -0.5,
}
_RIGHT_ODDS = {setting.BEFORE_OF: -0.5, setting.BEFORE_PREDICATE: 1.0}


def occurrence_odds(left: str, right: str) -> float:
    return _LEFT_ODDS.get(left, 0.0) + _RIGHT_ODDS.get(right, 0.0)


def phrase_odds(kinds: str, lemma: str, after_feature: bool) -> float:
    """`after_feature` tells that the word before the head is itself a feature, as in "battery life"."""
    bonus = (2.5 if lemma in english.words("filler") else 0.5) if after_feature else 0.0
    return _shape_odds(kinds, bonus)


@lru_cache(maxsize=10_000)
def _shape_odds(kinds: str, bonus: float) -> float:
    odds = -1.0 if kinds[-1] == "P" else 0.0
    if len(kinds) == 1:
        return odds
    odds += bonus
    if kinds.endswith("PP"):
        odds -= 1.5
    if _is_described(kinds) and kinds[:-1] != "M":
        odds += 0.8
    return odds + 1.5 * bool(_COUNTS_A_FEATURE.search(kinds))


def _is_described(kinds: str) -> bool:
    return bool(kinds[:-1].strip("P"))


@lru_cache(maxsize=10_000)
def probability(odds: float) -> float:
    return round(1 / (1 + math.exp(-odds)), 3)
