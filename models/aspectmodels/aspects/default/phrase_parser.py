"""Reads one noun phrase by a model's grammar and heads, with no regard to its sentence."""

from functools import lru_cache, partial

from aspectmodels.aspects.building import HeadReading
from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.default import relevance
from aspectmodels.aspects.default.grouping import segment, shape, term_start
from aspectmodels.aspects.model import AspectModel, Grammar, HeadStats
from aspectmodels.aspects.phrases import singular
from aspectmodels.aspects.tree import Tree

_CACHED_HEADS = 5_000


class PhraseParser:
    def __init__(self, model: AspectModel, grammar: Grammar) -> None:
        self._heads = model.heads
        self._grammar = grammar
        self._unseen = lru_cache(_CACHED_HEADS)(partial(_unseen_head, model))

    def head(self, lemma: str, word: str) -> HeadStats:
        return self._heads.get(lemma) or self._heads.get(word) or self._unseen(lemma)

    def parse(self, words: Words, tags: Words, lemma: str) -> tuple[Tree, dict[int, HeadReading]]:
        tree = segment(words, tags, self._grammar)
        for at, part in enumerate(tree.modifiers):
            word = words[part.last]
            if part.is_aspect and self.head(singular(word, tags[part.last]), word).odds <= -relevance.CERTAIN:
                plain = Tree(part.first, part.last)
                tree = tree.with_modifiers(*tree.modifiers[:at], plain, *tree.modifiers[at + 1 :])
        return tree, self.readings(tree, words, tags, lemma)

    def readings(self, tree: Tree, words: Words, tags: Words, lemma: str) -> dict[int, HeadReading]:
        readings, labels = {}, {}
        # Inner aspects first, since a pattern names them by their labels.
        for aspect in reversed(tree.aspects()):
            at = aspect.last
            own = lemma if aspect is tree else singular(words[at], tags[at])
            stats = self.head(own, words[at])
            counted_as = stats.counted_as if aspect is not tree else None
            labels[at] = label = counted_as or stats.variant_of or own
            pattern = str(shape(aspect, words, tags, labels))
            readings[at] = HeadReading(own, label, pattern, term_start(words, tags, aspect, self._grammar))
        return readings


def _unseen_head(model: AspectModel, lemma: str) -> HeadStats:
    return HeadStats(0, relevance.head_odds(lemma, relevance.Usage(), model.words, model.evaluative))
