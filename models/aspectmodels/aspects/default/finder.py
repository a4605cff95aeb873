"""Finds aspects by default: each noun phrase is scored by its head and segmented by the grammar.

With an empty model this is the generic grammar that answers for a new domain.
"""

from collections.abc import Iterator
from functools import lru_cache

from aspectmodels.aspects.building import build_aspect
from aspectmodels.aspects.default import relevance
from aspectmodels.aspects.default.phrase_parser import PhraseParser
from aspectmodels.aspects.default.predicates import predicates
from aspectmodels.aspects.default.splitting import split_phrases
from aspectmodels.aspects.model import AspectModel, Grammar
from aspectmodels.aspects.negation import inherits_negation, is_negated, may_negate
from aspectmodels.aspects.phrases import noun_lemma, surroundings
from aspectmodels.aspects.tree import Tree
from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.en.chunking import letters
from aspectmodels.text.en.retagging import repaired_tags

_CACHED_PHRASES = 5_000


class PhraseFinder:
    usual_min_score = 0.5

    def __init__(self, model: AspectModel) -> None:
        self._model = model
        self._grammar = model.grammar or Grammar()
        self._parser = PhraseParser(model, self._grammar)
        self._parse = lru_cache(_CACHED_PHRASES)(self._parser.parse)

    def find(self, document: Document, min_score: float) -> list[Aspect]:
        text = document.text
        return [
            found for sentence in document.sentences for found in self._in_sentence(text, sentence, min_score)
        ]

    def _in_sentence(self, text: str, sentence: Sentence, min_score: float) -> Iterator[Aspect]:
        tags = tuple(repaired_tags(sentence, self._grammar.roles))
        kinds = letters(tags)
        words = tuple([token.word for token in sentence])
        has_cue = may_negate(words)
        end = 0
        denied_head = None
        for first, head in split_phrases(sentence, kinds, self._grammar):
            if first < end:
                continue
            negated = has_cue and (
                is_negated(sentence, tags, first, head)
                or (denied_head is not None and inherits_negation(sentence, denied_head, first, head))
            )
            denied_head = head if negated else None
            lemma = noun_lemma(sentence[head], tags[head])
            odds = self._parser.head(lemma, words[head]).odds
            if odds <= -relevance.CERTAIN:
                continue
            after_feature = head > first and kinds[head - 1] in "NG" and self._is_feature(words[head - 1])
            odds += relevance.phrase_odds(kinds[first : head + 1], lemma, after_feature)
            score = relevance.probability(
                odds + relevance.occurrence_odds(*surroundings(sentence, tags, first, head))
            )
            if score < min_score:
                continue
            end = head + 1
            tree, readings = self._parse(words[first:end], tags[first:end], lemma)
            if not negated and (after := predicates(sentence, kinds, head, lemma, self._grammar)):
                end = after[-1].last + 1
                shifted = (Tree(part.first - first, part.last - first) for part in after)
                tree = tree.with_modifiers(*tree.modifiers, *shifted)
                readings = self._parser.readings(tree, words[first:end], tags[first:end], lemma)
            yield build_aspect(text, sentence[first:end], tags[first:end], tree, readings, score, negated)

    def _is_feature(self, word: str) -> bool:
        return word in self._model.heads and self._model.heads[word].odds >= relevance.FEATURE_ODDS
