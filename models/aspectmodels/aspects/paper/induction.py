"""The published induction: cluster, segment and type, generalise, score."""

from collections import Counter
from collections.abc import Mapping, Sequence

from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.model import AspectModel, AspectPattern, HeadStats
from aspectmodels.aspects.paper.association import Association
from aspectmodels.aspects.paper.clustering import NON_CONTENT, abstract, cluster, head_counts
from aspectmodels.aspects.paper.generalisation import generalise, ground_pattern
from aspectmodels.aspects.paper.scoring import score_patterns
from aspectmodels.aspects.paper.segmentation import Level, parenthesize
from aspectmodels.aspects.paper.typing import to_tree
from aspectmodels.aspects.phrases import CountedPhrase
from aspectmodels.aspects.tally import ModifierTally
from aspectmodels.aspects.tree import Tree
from aspectmodels.core.overrides import Overrides

CLUSTER_ODDS = 4.0


def induce_patterns(
    phrases: Sequence[CountedPhrase], words: int, overrides: Overrides, *, generalised: bool = True
) -> AspectModel:
    lemmas = {phrase.words[-1]: phrase.lemma for phrase in phrases if phrase.tags[-1] == "NNS"}
    sizes = head_counts(phrases)
    joins = _overridden(cluster(sizes), overrides.in_lemmas(lambda word: lemmas.get(word, word)))
    clusters = {lemma: heads[0] for lemma, heads in joins.items()}

    def cluster_lemmas(phrase: CountedPhrase, head: str) -> Words:
        """The phrase in the terms of cPMI: abstracted, with each cluster head under one name."""
        inner = abstract(phrase.words[:-1], phrase.tags[:-1])
        return (*(clusters.get(lemmas.get(word, word), word) for word in inner), head)

    clustered = [(p, cluster_lemmas(p, head)) for p in phrases for head in joins.get(p.lemma, ())]
    heads = frozenset(head for joined in joins.values() for head in joined)
    association = Association(((_content(names), phrase.uses) for phrase, names in clustered), heads)
    levels: dict[Words, Level] = {}
    patterns: Counter[AspectPattern] = Counter(
        {AspectPattern(head, ()): 1 for head in heads if head not in sizes}
    )
    tally = ModifierTally()
    for phrase, names in clustered:
        content = _content(names)
        if content not in levels:
            levels[content] = parenthesize(content, heads, association)[1]
        positions = [at for at, name in enumerate(names) if name not in NON_CONTENT]
        tree: Tree = to_tree(levels[content], [word in heads for word in content], positions)
        symbols = abstract(phrase.words, phrase.tags)
        for aspect in tree.aspects():
            tally.add(names[aspect.last], aspect, phrase.words, phrase.tags, phrase.uses)
            found = (
                generalise(aspect, symbols, names, phrase.tags)
                if generalised
                else {ground_pattern(aspect, symbols, names)}
            )
            patterns.update(dict.fromkeys(found, phrase.uses))
    stats = {
        lemma: HeadStats(
            sizes[lemma],
            CLUSTER_ODDS,
            None if head == lemma else head,
            modifiers=tally.modifiers(lemma),
            values=tally.values(lemma),
        )
        for lemma, head in sorted(clusters.items())
    }
    return AspectModel(words, stats, tuple(score_patterns(patterns, clusters, phrases, lemmas)), None)


def _content(names: Words) -> Words:
    return tuple(name for name in names if name not in NON_CONTENT)


def _overridden(joins: Mapping[str, list[str]], overrides: Overrides) -> dict[str, list[str]]:
    """Phrases are left to `overriding.py`, but their heads must be clusters for it to find them."""
    merged = {word: head for word, head in overrides.variants().items() if " " not in word + head}
    named = (
        phrase.rpartition(" ")[2] for phrase in (*overrides.add, *overrides.merge, *overrides.variants())
    )
    kept = {**joins, **{head: [head] for head in named}}
    renamed = {
        lemma: sorted({merged.get(head, head) for head in heads}.difference(overrides.block))
        for lemma, heads in kept.items()
        if lemma not in overrides.block
    }
    return {lemma: heads for lemma, heads in renamed.items() if heads}
