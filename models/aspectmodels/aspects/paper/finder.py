"""Finds aspects as published: by matching the induced patterns against tagged text."""

from collections.abc import Sequence

from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.paper.building import HeadReading, build_aspect
from aspectmodels.aspects.paper.matching import Matcher
from aspectmodels.aspects.phrases import noun_lemma
from aspectmodels.aspects.status import span_status
from aspectmodels.core.events import Aspect
from aspectmodels.text.batch import columns_of
from aspectmodels.text.document import Document


class PatternFinder:
    def __init__(self, model: AspectModel) -> None:
        self._clusters = {lemma: head.variant_of or lemma for lemma, head in model.heads.items()}
        self._matcher = Matcher(model.patterns, self._clusters)

    def find(self, documents: Sequence[Document], min_score: float) -> list[list[Aspect]]:
        return [self._in_document(document, min_score) for document in documents]

    def _in_document(self, document: Document, min_score: float) -> list[Aspect]:
        aspects = []
        for sentence in document.sentences:
            columns, tags = columns_of(sentence), [token.tag for token in sentence]
            lemmas = [noun_lemma(token, token.tag) for token in sentence]
            for match in self._matcher.find(columns.words, tags, lemmas):
                if match.scored.score < min_score:
                    continue
                readings = {
                    inner.last: HeadReading(
                        lemmas[inner.last],
                        self._clusters.get(lemmas[inner.last], lemmas[inner.last]),
                        str(inner.scored.pattern),
                    )
                    for inner in match.walk()
                }
                status = span_status(document, sentence[match.last].start, sentence[match.last].end)
                tree, score = match.tree(), match.scored.score
                aspects.append(build_aspect(document.text, columns, tags, tree, readings, score, status))
        return aspects
