"""Finds aspects by default: each noun phrase is scored by its head and segmented by the grammar.

With an empty model this is the generic grammar that answers for a new domain.
"""

from collections.abc import Iterator
from functools import lru_cache

from aspectmodels.aspects.building import Reading, build_aspect
from aspectmodels.aspects.grouping import segment, term_start
from aspectmodels.aspects.model import AspectModel, Grammar, HeadStats
from aspectmodels.aspects.negation import inherits_negation, is_negated
from aspectmodels.aspects.phrases import noun_lemma, surroundings
from aspectmodels.aspects.predicates import predicates
from aspectmodels.aspects.relevance import CERTAIN, Usage, head_odds, occurrence_odds, probability
from aspectmodels.aspects.tree import Tree
from aspectmodels.aspects.vocabulary_induction import shape
from aspectmodels.events import Aspect
from aspectmodels.text.chunking import letters, noun_phrases
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.retagging import repaired_tags

_CACHED_PHRASES = 5_000
_NESTING_ODDS = 1.5

Words = tuple[str, ...]


class PhraseFinder:
    def __init__(self, model: AspectModel, grammar: Grammar) -> None:
        self._model = model
        self._grammar = grammar
        self._parse = lru_cache(_CACHED_PHRASES)(self._parse_phrase)
        self._unseen = lru_cache(_CACHED_PHRASES)(self._unseen_head)

    def find(self, document: Document, min_score: float) -> list[Aspect]:
        return [
            aspect
            for sentence in document.sentences
            for aspect in self._in_sentence(document.text, sentence, min_score)
        ]

    def _in_sentence(self, text: str, sentence: Sentence, min_score: float) -> Iterator[Aspect]:
        tags = repaired_tags(sentence, self._grammar.roles)
        kinds = letters(tags)
        words = tuple([token.word for token in sentence])
        consumed = 0
        denied_head = None
        for first, head in noun_phrases(kinds):
            if head < consumed:
                continue
            negated = is_negated(sentence, tags, first, head) or (
                denied_head is not None and inherits_negation(sentence, denied_head, first, head)
            )
            denied_head = head if negated else None
            lemma = noun_lemma(sentence[head], tags[head])
            own_tags = tags[first : head + 1]
            stats = self._head(lemma, words[head])
            if stats.odds <= -CERTAIN:
                continue
            tree, readings = self._parse(words[first : head + 1], tuple(own_tags), lemma)
            odds = stats.odds + occurrence_odds(own_tags, *surroundings(sentence, tags, first, head))
            score = probability(odds + _NESTING_ODDS * (len(readings) > 1))
            if score < min_score:
                continue
            consumed = head + 1
            if not negated and (after := predicates(sentence, kinds, head, lemma, self._grammar)):
                consumed = after[-1].last + 1
                shifted = (Tree(part.first - first, part.last - first) for part in after)
                tree = tree._replace(modifiers=(*tree.modifiers, *shifted))
                own_tags = tags[first:consumed]
                readings = self._readings(tree, words[first:consumed], tuple(own_tags), lemma)
            yield build_aspect(text, sentence[first:consumed], own_tags, tree, readings, score, negated)

    def _head(self, lemma: str, word: str) -> HeadStats:
        heads = self._model.heads
        return heads.get(lemma) or heads.get(word) or self._unseen(lemma)

    def _unseen_head(self, lemma: str) -> HeadStats:
        return HeadStats(0, head_odds(lemma, Usage(), self._model.words))

    def _parse_phrase(self, words: Words, tags: Words, lemma: str) -> tuple[Tree, dict[int, Reading]]:
        tree = segment(words, tags, self._grammar)
        modifiers = tuple(
            Tree(part.first, part.last)
            if part.is_aspect and self._head(_singular(words[part.last]), words[part.last]).odds <= -CERTAIN
            else part
            for part in tree.modifiers
        )
        tree = tree._replace(modifiers=modifiers)
        return tree, self._readings(tree, words, tags, lemma)

    def _readings(self, tree: Tree, words: Words, tags: Words, lemma: str) -> dict[int, Reading]:
        lemmas, labels = {}, {}
        for aspect in tree.aspects():
            word = words[aspect.last]
            own = lemma if aspect is tree else _singular(word) if tags[aspect.last] == "NNS" else word
            stats = self._head(own, word)
            counted = aspect is not tree or (stats.counted_as and self._is_counted(stats, aspect, tags))
            lemmas[aspect.last] = own
            labels[aspect.last] = (counted and stats.counted_as) or stats.variant_of or own
        return {
            aspect.last: Reading(
                lemmas[aspect.last],
                labels[aspect.last],
                str(shape(aspect, words, tags, labels)),
                term_start(words, tags, aspect, self._grammar),
            )
            for aspect in tree.aspects()
        }

    @staticmethod
    def _is_counted(stats: HeadStats, aspect: Tree, tags: Words) -> bool:
        return len(aspect.modifiers) == 1 and tags[aspect.modifiers[0].first] == "CD"


def _singular(word: str) -> str:
    return word.removesuffix("s")
