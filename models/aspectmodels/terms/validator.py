"""Judges each occurrence of a candidate, and lets labelled verdicts correct the aspects."""

from collections.abc import Sequence

from aspectmodels.events import Aspect, Validation
from aspectmodels.terms.attributes import paper_attributes
from aspectmodels.terms.examples import candidate_finder
from aspectmodels.terms.model import TermModel
from aspectmodels.terms.passage import Passage
from aspectmodels.terms.verdict import decide
from aspectmodels.text.document import Document


class Validator:
    def __init__(self, model: TermModel, preset: str) -> None:
        self.refines = bool(model.labelled)
        self._model = model
        self._finder = candidate_finder({t: c.spellings for t, c in model.labelled.items()}, model.induced)

    def validate(self, document: Document, aspects: Sequence[Aspect]) -> list[Validation]:
        tokens = [token for sentence in document.sentences for token in sentence]
        passage = Passage.of(document)
        validations = []
        for first, last, term in self._finder.find(passage.words, passage.lemmas):
            start, end = tokens[first].start, tokens[last - 1].end
            candidate = self._model.labelled.get(term)
            attributes = paper_attributes(passage, term, first, last)
            known = candidate.hypotheses if candidate else ()
            matched = tuple(h for h in known if attributes.issuperset(h.attributes))
            verdict, score = decide(matched)
            text = document.text[start:end]
            validations.append(
                Validation(term, text, start, end, verdict, score, "labels" if candidate else "none", matched)
            )
        return validations

    def refine(
        self, document: Document, aspects: Sequence[Aspect], validations: Sequence[Validation]
    ) -> list[Aspect]:
        refused = {(v.start, v.end) for v in validations if v.verdict == "non_term" and v.basis == "labels"}
        return [aspect for aspect in aspects if (aspect.term.start, aspect.term.end) not in refused]
