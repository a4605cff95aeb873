"""The default induction: a grammar, and for every head its odds, its variants and its patterns."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from aspectmodels.aspects.default.grammar import learn_grammar
from aspectmodels.aspects.default.grouping import segment, shape
from aspectmodels.aspects.default.relevance import (
    CERTAIN,
    Usage,
    evaluativeness,
    head_odds,
    probability,
    usages,
)
from aspectmodels.aspects.default.variants import counted_abbreviations, spelling_variants
from aspectmodels.aspects.model import AspectModel, AspectPattern, HeadStats, ScoredPattern
from aspectmodels.aspects.phrases import CountedPhrase
from aspectmodels.aspects.tally import SHOWN, ModifierTally
from aspectmodels.core.overrides import Overrides
from aspectmodels.text.en.retagging import Role

MAX_HEADS = 50_000


def induce_vocabulary(
    phrases: Sequence[CountedPhrase], word_uses: Mapping[str, int], overrides: Overrides
) -> AspectModel:
    corpus_words = sum(word_uses.values())
    lemmas = {phrase.words[-1]: phrase.lemma for phrase in phrases if phrase.tags[-1] == "NNS"}
    overrides = overrides.in_lemmas(lemmas)
    grammar = learn_grammar(phrases, word_uses)
    grammar.roles.update(dict.fromkeys(overrides.add, Role(100, 0)))
    shapes: dict[tuple[tuple[str, ...], tuple[str, ...], str], int] = defaultdict(int)
    for phrase in phrases:
        shapes[phrase.words, phrase.tags, phrase.lemma] += phrase.uses
    trees = {key: segment(key[0], key[1], grammar) for key in shapes}
    nested: Counter[tuple[str, str]] = Counter()
    for key, tree in trees.items():
        for inner in tree.modifiers:
            if inner.is_aspect:
                nested[lemmas.get(key[0][inner.last], key[0][inner.last]), key[2]] += shapes[key]

    usage = usages(phrases)
    evaluative = evaluativeness(word_uses)
    uses = Counter({lemma: seen.uses + seen.in_names for lemma, seen in usage.items()})
    for (lemma, _), count in nested.items():
        uses[lemma] += count
    odds = {lemma: head_odds(lemma, seen, corpus_words, evaluative) for lemma, seen in usage.items()}
    in_dictionary = {phrase.lemma for phrase in phrases if phrase.in_dictionary}
    names = {lemma for lemma, seen in usage.items() if seen.named == seen.uses}
    variants = spelling_variants(uses, in_dictionary | names)
    counted_as = counted_abbreviations(nested)
    # A short form that the corpus nearly always counts has no other sense there.
    for short, long in counted_as.items():
        if usage.get(short, Usage()).uncounted <= 0.2 * uses[short]:
            variants[short] = long
    merged = overrides.variants()
    for lemma in (*overrides.add, *overrides.block, *overrides.merge, *merged):
        variants.pop(lemma, None)
        counted_as.pop(lemma, None)
    variants = {lemma: merged.get(usual, usual) for lemma, usual in variants.items()} | merged
    counted_as = {lemma: variants.get(long, long) for lemma, long in counted_as.items()}
    odds |= dict.fromkeys(overrides.add, CERTAIN) | dict.fromkeys(overrides.block, -CERTAIN)
    odds |= {head: max(odds.get(head, 0.0), 2.0) for head in overrides.merge}

    tally = ModifierTally()
    patterns: dict[str, dict[AspectPattern, int]] = defaultdict(lambda: defaultdict(int))
    for ((words, tags, lemma), count), tree in zip(shapes.items(), trees.values(), strict=True):
        labels = {tree.last: variants.get(lemma, lemma)}
        for inner in tree.modifiers:
            if inner.is_aspect:
                word = lemmas.get(words[inner.last], words[inner.last])
                labels[inner.last] = counted_as.get(word) or variants.get(word, word)
        for aspect in tree.aspects():
            tally.add(labels[aspect.last], aspect, words, tags, count)
            patterns[labels[aspect.last]][shape(aspect, words, tags, labels)] += count

    kept = {*sorted(uses, key=lambda lemma: (-uses[lemma], lemma))[:MAX_HEADS], *merged, *overrides.merge}
    heads = {
        lemma: HeadStats(
            uses[lemma],
            odds.get(variants.get(lemma, lemma), 0.0),
            variants.get(lemma),
            counted_as.get(lemma),
            tally.modifiers(lemma),
            tally.values(lemma),
        )
        for lemma in sorted(kept.union(overrides.add, overrides.block))
    }
    listed = [
        ScoredPattern(pattern, seen[pattern], probability(heads[lemma].odds))
        for lemma, seen in sorted(patterns.items())
        if lemma in heads and heads[lemma].odds > 0
        for pattern in sorted(seen, key=lambda pattern: (-seen[pattern], pattern))[:SHOWN]
    ]
    return AspectModel(corpus_words, heads, tuple(listed), grammar, evaluative)
