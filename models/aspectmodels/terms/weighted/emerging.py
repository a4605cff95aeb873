"""A candidate's own weighted hypotheses. The weight comes from the growth rate of an emerging pattern:
its support in one class against that in the other (Melo Mora and Toussaint, ICFCA 2015, section 3.2).

The constants were chosen by cross-validation; benchmarks/term_quality.py repeats it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from aspectmodels.terms.attributes import collocations, context_keys, phrase, word_class
from aspectmodels.terms.labels.examples import Example
from aspectmodels.terms.patterns import ANY, Extents, Patterns, WeightedPattern
from aspectmodels.terms.weighted.rarity import zipf

SMOOTHING = 2.4
# Attributes overlap, so their sum overstates the odds. This scale makes the score a fair probability.
SCALE = 0.35
MIN_WEIGHT = 0.03
PHRASE_WEIGHT = 5.0
COLLOCATION_WEIGHT = 2.0
FEW_EXAMPLES = 30
# Where there is a domain-wide context, a candidate needs this many examples of each class to do better alone.
MIN_OWN_EXAMPLES = 5

# What a pattern counts for, by its kind, beside a lemma.
SHARES = {
    "stem": 0.3,
    "near": 0.6,
    "form": 0.3,
    "pos": 1.0,
    "before": 0.7,
    "after": 0.7,
    "before2": 0.7,
    **dict.fromkeys(("verb-before", "verb-after", "noun-before", "noun-after"), 0.6),
    **dict.fromkeys(("tag-before", "tag-after", "tag-before2", "tag-after2"), 0.55),
}
TAG_PAIR_SHARE = 0.3


def own_patterns(examples: Sequence[Example]) -> Patterns:
    if len({example.label for example in examples}) == 1:
        return _one_class(examples)
    positives, negatives = (
        [{ANY, *context_keys(e.source.passage, e.start, e.end)} for e in examples if e.label == label]
        for label in (True, False)
    )
    extents = Extents(positives, negatives)
    supports = extents.supports()
    del supports[ANY]
    lang = Counter(example.source.passage.lang for example in examples).most_common(1)[0][0]
    shares = {key: _share(key, lang) for key in supports}
    plus_mass, minus_mass = (sum(shares[key] * n[side] for key, n in supports.items()) for side in (0, 1))
    balance = plus_mass / (plus_mass + minus_mass)
    # The classes start level, or the rarer sense would never be found: the prior only breaks ties.
    weights = {ANY: 0.01 if len(positives) >= len(negatives) else -0.01}
    for key, (plus, minus) in supports.items():
        growth = math.log((plus / balance + SMOOTHING) / (minus / (1 - balance) + SMOOTHING))
        # The root lets one telling pattern outvote many faint ones.
        weight = SCALE * shares[key] * growth * math.sqrt(abs(growth))
        # Of a handful of labels, the part of speech is the one thing that is no accident.
        if key.startswith("pos=") and not (plus and minus):
            weight = math.copysign(max(abs(weight), min(2.0, math.log(1 + plus + minus))), weight)
        if abs(weight) >= MIN_WEIGHT:
            weights[key] = weight
    return extents.patterns(weights)


def word_classes(examples: Sequence[Example]) -> tuple[str, ...]:
    """The parts of speech that a few labels speak for. Many labels speak for all, and give none."""
    few = examples if len(examples) < FEW_EXAMPLES else ()
    return tuple(sorted({word_class(example.source.passage, example.end) for example in few}))


def phrase_patterns(examples: Sequence[Example]) -> Patterns:
    """One for each labelled wording, which decides alone. Labels that tie on a wording cancel out."""
    return _majorities(((phrase(e.source.passage, e.start, e.end), e.label) for e in examples), PHRASE_WEIGHT)


def collocation_patterns(examples: Sequence[Example]) -> Patterns:
    """One for each collocation that labels list in only one class: what resembles a label follows it."""
    seen = ((key, e) for e in examples for key in collocations(e.source.passage, e.start, e.end))
    votes = [(key, example.label, example.source.exhaustive) for key, example in seen]
    chosen = {key for key, _, whole_text in votes if not whole_text}
    patterns = _majorities(((key, label) for key, label, _ in votes if key in chosen), COLLOCATION_WEIGHT)
    return {key: own for key, own in patterns.items() if not (own.positives and own.negatives)}


def _majorities(labelled: Iterable[tuple[str, bool]], most: float) -> Patterns:
    votes = Counter(labelled)
    patterns = {}
    for key in sorted({key for key, _ in votes}):
        plus, minus = votes[key, True], votes[key, False]
        if weight := round(most * (plus - minus) / (plus + minus), 2):
            patterns[key] = WeightedPattern(weight, plus, minus, round(1 - 0.5 ** max(plus, minus), 4))
    return patterns


def _one_class(examples: Sequence[Example]) -> Patterns:
    """With nothing to contrast, labels speak for their part of speech: "to park" says nothing of "a park"."""
    rows = [{word_class(example.source.passage, example.end)} for example in examples]
    sign = 1 if examples[0].label else -1
    extents = Extents(rows, []) if sign > 0 else Extents([], rows)
    return extents.patterns({key: sign * math.log(1 + sum(n)) for key, n in extents.supports().items()})


def _share(key: str, lang: str) -> float:
    kind = key.partition("=")[0]
    if kind == key or kind not in SHARES:
        # Words that are rare in the language at large say more about the subject.
        return min(1.6, max(0.1, 1 + 0.3 * (4.5 - zipf(key, lang))))
    return TAG_PAIR_SHARE if "\t" in key and kind.startswith("tag") else SHARES[kind]
