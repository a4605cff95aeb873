"""Finds the hypotheses, among those learned from labels, that match the occurrences in one passage."""

from collections.abc import Container, Mapping, Sequence

from aspectmodels.core.events import Aspect, Basis, Hypothesis
from aspectmodels.fca.hypotheses import HypothesisIndex
from aspectmodels.terms.attributes import (
    PHRASE,
    collocations,
    context_keys,
    paper_attributes,
    phrase,
    word_class,
)
from aspectmodels.terms.model import Candidate, TermModel
from aspectmodels.terms.passage import Passage
from aspectmodels.terms.patterns import ANY, as_hypotheses, strongest
from aspectmodels.terms.weighted.emerging import MIN_OWN_EXAMPLES
from aspectmodels.terms.weighted.spans import UNSEEN, SpanDescriber, possible_terms


def strict_indexes(model: TermModel, preset: str) -> dict[str, HypothesisIndex]:
    """The candidates that the paper's rule judges."""
    labelled = model.labelled if preset == "paper" else {}
    return {term: HypothesisIndex(own.hypotheses) for term, own in labelled.items()}


def resemblances(
    candidate: Candidate, term: str, passage: Passage, start: int, end: int
) -> tuple[Hypothesis, ...]:
    """The labelled wording that this occurrence repeats or else, if they agree, the collocations."""
    if (wording := phrase(passage, start, end)) in candidate.phrases:
        return as_hypotheses(candidate.phrases, [wording], term)
    if not candidate.collocations:
        return ()
    keys = strongest(candidate.collocations, collocations(passage, start, end))
    found = as_hypotheses(candidate.collocations, keys, term)
    return found if len({hypothesis.sign for hypothesis in found}) == 1 else ()


def _is_wording(hypothesis: Hypothesis) -> bool:
    return hypothesis.attributes[-1].startswith(PHRASE)


def _has_contrast(candidate: Candidate) -> bool:
    """Patterns from enough of both classes hold the neighbours too, and judge better than these alone."""
    return bool(candidate.patterns) and min(candidate.positives, candidate.negatives) >= MIN_OWN_EXAMPLES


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
        resembled = resemblances(candidate, term, passage, start, end) if candidate else ()
        if candidate and resembled and (_is_wording(resembled[0]) or not _has_contrast(candidate)):
            return "labels", resembled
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
