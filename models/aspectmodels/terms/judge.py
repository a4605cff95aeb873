"""Finds the hypotheses, among those learned from labels, that match the occurrences in one passage."""

from collections.abc import Container, Mapping, Sequence

from aspectmodels.core.events import Aspect, Basis, Hypothesis
from aspectmodels.fca.hypotheses import HypothesisIndex
from aspectmodels.terms.attributes import context_keys, paper_attributes, phrase, word_class
from aspectmodels.terms.model import TermModel
from aspectmodels.terms.passage import Passage
from aspectmodels.terms.patterns import ANY, as_hypotheses, strongest
from aspectmodels.terms.weighted.spans import UNSEEN, SpanDescriber, possible_terms


def strict_indexes(model: TermModel, preset: str) -> dict[str, HypothesisIndex]:
    """The candidates that the paper's rule judges."""
    labelled = model.labelled if preset == "paper" else {}
    return {term: HypothesisIndex(own.hypotheses) for term, own in labelled.items()}


class Judge:
    def __init__(
        self,
        model: TermModel,
        strict: Mapping[str, HypothesisIndex],
        passage: Passage,
        aspects: Sequence[Aspect],
    ) -> None:
        self._model = model
        self._strict = strict
        self._passage = passage
        if domain := model.domain:
            self._describer = SpanDescriber(passage, lambda key: domain.degrees.get(key, UNSEEN), aspects)

    def match(
        self, term: str, start: int, end: int, weakly_known: bool = False
    ) -> tuple[Basis, tuple[Hypothesis, ...]] | None:
        """The most specific evidence that there is, or None if the labels say nothing of this occurrence."""
        passage, candidate, domain = self._passage, self._model.labelled.get(term), self._model.domain
        if term in self._strict:
            return "labels", self._strict[term].contained_in(paper_attributes(passage, term, start, end))
        if candidate and (wording := phrase(passage, start, end)) in candidate.phrases:
            return "labels", as_hypotheses(candidate.phrases, [wording], term)
        if candidate and candidate.patterns:
            if (
                weakly_known
                and candidate.word_classes
                and word_class(passage, end) not in candidate.word_classes
            ):
                return None
            keys = strongest(candidate.patterns, {ANY, *context_keys(passage, start, end)})
            return ("labels", as_hypotheses(candidate.patterns, keys, term)) if keys else None
        if domain:
            keys = strongest(domain.patterns, self._describer.keys(start, end))
            return "labels" if candidate else "domain", as_hypotheses(domain.patterns, keys)
        return None

    def discover(self, known: Container[tuple[int, int]]) -> dict[tuple[int, int], str]:
        """The spans beyond `known` that the domain-wide context takes for terms, and their names."""
        domain = self._model.domain
        if not domain or not domain.discovers:
            return {}
        patterns = domain.patterns
        return {
            span: self._passage.name(*span)
            for span in possible_terms(self._passage)
            if span not in known
            and sum(patterns[key].weight for key in strongest(patterns, self._describer.keys(*span))) > 0.001
        }
