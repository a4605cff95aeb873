"""Finds the hypotheses that match an occurrence of a candidate, among those learned from labels."""

from collections import Counter, defaultdict
from collections.abc import Container
from itertools import chain

from aspectmodels.events import Basis, Hypothesis
from aspectmodels.terms.attributes import context_keys, paper_attributes, phrase
from aspectmodels.terms.hypotheses import by_relevance
from aspectmodels.terms.model import TermModel
from aspectmodels.terms.passage import Passage
from aspectmodels.terms.patterns import ANY, as_hypotheses, strongest
from aspectmodels.terms.spans import UNSEEN, SpanDescriber, possible_terms

Match = tuple[Basis, tuple[Hypothesis, ...]]


class Judge:
    def __init__(self, model: TermModel, preset: str) -> None:
        self._model = model
        self._strict = preset == "paper"
        self._indexes: dict[str, dict[str, list[Hypothesis]]] = {}
        self._described: tuple[Passage, SpanDescriber] | None = None

    def match(self, passage: Passage, term: str, start: int, end: int) -> Match | None:
        """The most specific evidence that there is, or None if the labels say nothing of this occurrence."""
        candidate, domain = self._model.labelled.get(term), self._model.domain
        if candidate and self._strict:
            return "labels", self._strict_match(term, paper_attributes(passage, term, start, end))
        if candidate and (wording := phrase(passage, start, end)) in candidate.phrases:
            return "labels", as_hypotheses(candidate.phrases, [wording], term)
        if candidate and candidate.patterns:
            keys = strongest(candidate.patterns, {ANY, *context_keys(passage, start, end)})
            return ("labels", as_hypotheses(candidate.patterns, keys, term)) if keys else None
        if domain:
            keys = strongest(domain.patterns, self._describer(passage).keys(start, end))
            return "labels" if candidate else "domain", as_hypotheses(domain.patterns, keys)
        return None

    def discover(self, passage: Passage, known: Container[tuple[int, int]]) -> dict[tuple[int, int], str]:
        """The spans beyond `known` that the domain-wide context takes for terms."""
        domain = self._model.domain
        if not domain or not domain.discovers:
            return {}
        describer, patterns = self._describer(passage), domain.patterns
        return {
            span: passage.name(*span)
            for span in possible_terms(passage)
            if span not in known
            and sum(patterns[key].weight for key in strongest(patterns, describer.keys(*span))) > 0.001
        }

    def _describer(self, passage: Passage) -> SpanDescriber:
        if not self._described or self._described[0] is not passage:
            degrees = self._model.domain.degrees if self._model.domain else {}
            self._described = passage, SpanDescriber(passage, lambda key: degrees.get(key, UNSEEN))
        return self._described[1]

    def _strict_match(self, term: str, attributes: frozenset[str]) -> tuple[Hypothesis, ...]:
        if term not in self._indexes:
            # Filed under its rarest attribute, a hypothesis is seldom tried in vain.
            hypotheses = self._model.labelled[term].hypotheses
            frequency = Counter(chain.from_iterable(hypothesis.attributes for hypothesis in hypotheses))
            self._indexes[term] = defaultdict(list)
            for hypothesis in hypotheses:
                self._indexes[term][min(hypothesis.attributes, key=frequency.__getitem__)].append(hypothesis)
        tried = chain.from_iterable(self._indexes[term].get(attribute, ()) for attribute in attributes)
        return tuple(sorted((h for h in tried if attributes.issuperset(h.attributes)), key=by_relevance))
