"""One candidate in depth: Melo Mora and Toussaint, ICFCA 2015, section 5.4, Tables 5, 8 and 9."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aspectmodels.core.events import Hypothesis
from aspectmodels.fca.context import FormalContext
from aspectmodels.fca.generators import minimal_generators
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.labels.examples import gather_examples, paper_rows

MAX_GENERATORS = 5


class WordCounts(NamedTuple):
    """How many words of a candidate's contexts occur only with one class, and with both."""

    positive_only: int
    shared: int
    negative_only: int


class CandidateContext:
    """The paper's context of one candidate, with the examples of both classes as its objects."""

    def __init__(self, labels: Iterable[LabelEvidence], term: str) -> None:
        self._positives, self._negatives = paper_rows(term, gather_examples(labels, ())[term])
        self._context = FormalContext([*self._positives, *self._negatives])

    def words(self) -> WordCounts:
        plus, minus = (set[str]().union(*rows) for rows in (self._positives, self._negatives))
        return WordCounts(len(plus - minus), len(plus & minus), len(minus - plus))

    def generators(self, hypothesis: Hypothesis) -> Sequence[tuple[str, ...]]:
        """The other class's examples are among the objects, so each one is a jumping emerging pattern."""
        return minimal_generators(self._context, hypothesis.attributes, MAX_GENERATORS)
