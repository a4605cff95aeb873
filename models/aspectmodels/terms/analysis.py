"""One candidate in depth: Melo Mora and Toussaint, ICFCA 2015, section 5.4, Tables 5, 8 and 9."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aspectmodels.events import Hypothesis
from aspectmodels.terms.context import Context
from aspectmodels.terms.evidence import LabelEvidence
from aspectmodels.terms.examples import gather_examples, paper_rows
from aspectmodels.terms.generators import minimal_generators

MAX_GENERATORS = 5


class Words(NamedTuple):
    """How many words of a candidate's contexts occur only with one class, and with both."""

    positive_only: int
    shared: int
    negative_only: int


class CandidateContext:
    """The paper's context of one candidate, with the examples of both classes as its objects."""

    def __init__(self, labels: Iterable[LabelEvidence], term: str) -> None:
        self._positives, self._negatives = paper_rows(term, gather_examples(labels, ())[term])
        self._context = Context([*self._positives, *self._negatives])

    def words(self) -> Words:
        plus, minus = (set[str]().union(*rows) for rows in (self._positives, self._negatives))
        return Words(len(plus - minus), len(plus & minus), len(minus - plus))

    def generators(self, hypothesis: Hypothesis) -> Sequence[tuple[str, ...]]:
        """The other class's examples are among the objects, so each one is a jumping emerging pattern."""
        return minimal_generators(self._context, hypothesis.attributes, MAX_GENERATORS)
