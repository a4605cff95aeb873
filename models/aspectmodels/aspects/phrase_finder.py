"""Finds aspects by default: each noun phrase is scored by its head and segmented by the grammar.

With an empty model this is the generic grammar that answers for a new domain.
"""

from collections.abc import Iterator
from functools import lru_cache

from aspectmodels.aspects import relevance
from aspectmodels.aspects.building import Reading, build_aspect
from aspectmodels.aspects.grouping import segment, shape, term_start
from aspectmodels.aspects.model import AspectModel, Grammar, HeadStats
from aspectmodels.aspects.negation import inherits_negation, is_negated, may_negate
from aspectmodels.aspects.phrases import noun_lemma, singular, surroundings
from aspectmodels.aspects.predicates import predicates
from aspectmodels.aspects.splitting import split_phrases
from aspectmodels.aspects.tree import Tree
from aspectmodels.events import Aspect
from aspectmodels.text.chunking import letters
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.retagging import repaired_tags

_CACHED_PHRASES = 5_000

Words = tuple[str, ...]


class PhraseFinder:
    usual_min_score = 0.5

    def __init__(self, model: AspectModel, grammar: Grammar) -> None:
        self._model = model
        self._grammar = grammar
        self._parse = lru_cache(_CACHED_PHRASES)(self._parse_phrase)
        self._unseen = lru_cache(_CACHED_PHRASES)(self._unseen_head)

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
            odds = self._head(lemma, words[head]).odds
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
                readings = self._readings(tree, words[first:end], tags[first:end], lemma)
            yield build_aspect(text, sentence[first:end], tags[first:end], tree, readings, score, negated)

    def _head(self, lemma: str, word: str) -> HeadStats:
        heads = self._model.heads
        return heads.get(lemma) or heads.get(word) or self._unseen(lemma)

    def _unseen_head(self, lemma: str) -> HeadStats:
        return HeadStats(
            0, relevance.head_odds(lemma, relevance.Usage(), self._model.words, self._model.evaluative)
        )

    def _is_feature(self, word: str) -> bool:
        return word in self._model.heads and self._model.heads[word].odds >= relevance.FEATURE_ODDS

    def _parse_phrase(self, words: Words, tags: Words, lemma: str) -> tuple[Tree, dict[int, Reading]]:
        tree = segment(words, tags, self._grammar)
        for at, part in enumerate(tree.modifiers):
            word = words[part.last]
            if (
                part.is_aspect
                and self._head(singular(word, tags[part.last]), word).odds <= -relevance.CERTAIN
            ):
                plain = Tree(part.first, part.last)
                tree = tree.with_modifiers(*tree.modifiers[:at], plain, *tree.modifiers[at + 1 :])
        return tree, self._readings(tree, words, tags, lemma)

    def _readings(self, tree: Tree, words: Words, tags: Words, lemma: str) -> dict[int, Reading]:
        readings, labels = {}, {}
        # Inner aspects first, since a pattern names them by their labels.
        for aspect in reversed(tree.aspects()):
            at = aspect.last
            own = lemma if aspect is tree else singular(words[at], tags[at])
            stats = self._head(own, words[at])
            counted_as = stats.counted_as if aspect is not tree else None
            labels[at] = label = counted_as or stats.variant_of or own
            pattern = str(shape(aspect, words, tags, labels))
            readings[at] = Reading(own, label, pattern, term_start(words, tags, aspect, self._grammar))
        return readings
