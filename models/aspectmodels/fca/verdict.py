"""The three-way verdict: Melo Mora and Toussaint, ICFCA 2015, section 3.2, and its weighted form."""

import math
from collections.abc import Sequence

from aspectmodels.core.events import Hypothesis, Verdict


def decide(hypotheses: Sequence[Hypothesis]) -> tuple[Verdict, float]:
    """The verdict and score that these matching hypotheses give. Nothing else has a say in either.

    The score is the chance of a term: the logistic of the summed weights or, where hypotheses
    have none, the positive ones' share of the support.
    """
    if not hypotheses:
        return "undetermined", 0.5
    if hypotheses[0].weight is None:
        plus = sum(hypothesis.support for hypothesis in hypotheses if hypothesis.sign == "+")
        minus = sum(hypothesis.support for hypothesis in hypotheses if hypothesis.sign == "-")
        verdict: Verdict = "undetermined" if plus and minus else "term" if plus else "non_term"
        return verdict, round(plus / (plus + minus), 3)
    total = round(sum(hypothesis.weight or 0.0 for hypothesis in hypotheses), 6)
    verdict = "term" if total > 0 else "non_term" if total < 0 else "undetermined"
    return verdict, round((1 + math.tanh(total / 2)) / 2, 3)
