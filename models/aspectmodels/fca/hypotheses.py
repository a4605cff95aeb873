"""Minimal hypotheses: Melo Mora and Toussaint, ICFCA 2015, section 3.2, after Kuznetsov (2001).

A hypothesis is a non-empty intent of one class that no example of the other class contains.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Literal

from aspectmodels.core.events import Hypothesis
from aspectmodels.fca.close_by_one import Budget, close_by_one
from aspectmodels.fca.context import FormalContext, members
from aspectmodels.fca.stability import stability

# The budget of each class. Real sentences take up to about half of these steps.
STEPS_PER_EXAMPLE = 4_000
MIN_STEPS = 1_000_000
MAX_HYPOTHESES = 50_000


def minimal_hypotheses(
    positives: Sequence[Collection[str]],
    negatives: Sequence[Collection[str]],
    *,
    max_steps: int | None = None,
    max_hypotheses: int = MAX_HYPOTHESES,
) -> tuple[list[Hypothesis], bool]:
    """Both classes' minimal hypotheses, and whether a budget, which holds for each class, cut them short.

    What a cut leaves out has no more support than what it keeps.
    """
    terms, others = FormalContext(positives), FormalContext(negatives)
    plus, plus_cut = _mine("+", terms, others, max_steps, max_hypotheses)
    minus, minus_cut = _mine("-", others, terms, max_steps, max_hypotheses)
    return sorted(plus + minus, key=by_relevance), plus_cut or minus_cut


def by_relevance(hypothesis: Hypothesis) -> tuple[str, int, float, tuple[str, ...]]:
    return hypothesis.sign, -hypothesis.support, -hypothesis.stability, hypothesis.attributes


class HypothesisIndex:
    """Files each hypothesis under its rarest attribute, so that few are tried in vain."""

    def __init__(self, hypotheses: Sequence[Hypothesis]) -> None:
        frequency = Counter(chain.from_iterable(hypothesis.attributes for hypothesis in hypotheses))
        self._filed = defaultdict(list)
        for hypothesis in hypotheses:
            self._filed[min(hypothesis.attributes, key=frequency.__getitem__)].append(hypothesis)

    def contained_in(self, attributes: frozenset[str]) -> tuple[Hypothesis, ...]:
        tried = chain.from_iterable(self._filed.get(attribute, ()) for attribute in attributes)
        return tuple(sorted((h for h in tried if attributes.issuperset(h.attributes)), key=by_relevance))


def _mine(
    sign: Literal["+", "-"], own: FormalContext, other: FormalContext, steps: int | None, limit: int
) -> tuple[list[Hypothesis], bool]:
    budget = Budget(steps or max(MIN_STEPS, STEPS_PER_EXAMPLE * len(own.rows)))
    opposed = [other.extent([name]) for name in own.attributes]
    everyone = other.extent(())

    def falsified(intent: int) -> bool:
        counterexamples = everyone
        for attribute in members(intent):
            counterexamples &= opposed[attribute]
            if not counterexamples:
                return False
        return True

    def hypothesis(extent: list[int], intent: int) -> Hypothesis:
        steady = stability([own.rows[number] for number in extent])
        return Hypothesis(sign, tuple(own.names(intent)), len(extent), steady)

    found: list[Hypothesis] = []
    covering: list[list[int]] = [[] for _ in own.rows]
    for extent, intent in close_by_one(own, budget, min_support=2, descend=falsified):
        if falsified(intent):
            continue
        # A smaller hypothesis has more support, so it came earlier, and it covers each of these objects.
        earlier = min((covering[number] for number in extent), key=len)
        budget.steps -= len(earlier)
        if any(smaller & intent == smaller for smaller in earlier):
            continue
        if len(found) == limit:
            return found, True
        budget.steps -= sum(len(own.rows[number]) for number in extent)
        found.append(hypothesis(extent, intent))
        for number in extent:
            covering[number].append(intent)
    if budget.spent:
        return found, True
    # Most concepts hold one object, and these need no search.
    found += [
        hypothesis([number], intent)
        for number, intent in enumerate(own.intents)
        if not covering[number] and not falsified(intent)
    ]
    return found[:limit], len(found) > limit
