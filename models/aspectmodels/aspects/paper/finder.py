"""Finds aspects as published: by matching the induced patterns against tagged text."""

from collections.abc import Sequence

from aspectmodels.aspects.building import HeadReading, build_aspect
from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.paper.matching import Matcher
from aspectmodels.aspects.phrases import noun_lemma
from aspectmodels.aspects.status import span_status
from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document


class PatternFinder:
    # The published method has cut its patterns already, and keeps all that they match.
    usual_min_score = 0.0
    needs_tags = True

    def __init__(self, model: AspectModel) -> None:
        self._clusters = {lemma: head.variant_of or lemma for lemma, head in model.heads.items()}
        self._matcher = Matcher(model.patterns, self._clusters)

    def is_foreign(self, document: Document) -> bool:
        return False

    def find(self, documents: Sequence[Document], min_score: float) -> list[list[Aspect]]:
        return [self._in_document(document, min_score) for document in documents]

    def _in_document(self, document: Document, min_score: float) -> list[Aspect]:
        aspects = []
        for sentence in document.sentences:
            tags = [token.tag for token in sentence]
            lemmas = [noun_lemma(token, token.tag) for token in sentence]
            for match in self._matcher.find([token.word for token in sentence], tags, lemmas):
                if match.scored.score < min_score:
                    continue
                readings = {
                    inner.last: HeadReading(
                        lemmas[inner.last],
                        self._clusters.get(lemmas[inner.last], lemmas[inner.last]),
                        str(inner.scored.pattern),
                        inner.last,
                    )
                    for inner in match.walk()
                }
                status = span_status(document, sentence[match.last].start, sentence[match.last].end)
                aspects.append(
                    build_aspect(
                        document.text, sentence, tags, match.tree(), readings, match.scored.score, status
                    )
                )
        return aspects
