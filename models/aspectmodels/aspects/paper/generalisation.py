"""Ground patterns, and the four rules that generalise them (Gunes et al. 2016, Example 6)."""

from collections.abc import Sequence
from functools import lru_cache

from aspectmodels.aspects.model import REFERENCE, AspectPattern, Element
from aspectmodels.aspects.tree import Tree

Tail = tuple[Element, ...]


def ground_pattern(tree: Tree, symbols: Sequence[str], lemmas: Sequence[str]) -> AspectPattern:
    """Rule 1 holds already: in `symbols`, numbers and non-content words are tags."""
    return AspectPattern(lemmas[tree.last], ground_tail(tree, symbols, lemmas))


def generalise(
    tree: Tree, symbols: Sequence[str], lemmas: Sequence[str], tags: Sequence[str]
) -> set[AspectPattern]:
    """The ground pattern and its generalisations, at the outermost level of `tree`."""
    ground = ground_tail(tree, symbols, lemmas)
    patterns = {
        AspectPattern(lemmas[tree.last], tail)
        for tail in (ground, *general_tails(elements_of(tree), ground, tags))
    }
    if is_anchored(tree):
        patterns.add(AspectPattern(tags[tree.last], ground))
    return patterns


def ground_tail(tree: Tree, symbols: Sequence[str], lemmas: Sequence[str]) -> Tail:
    return tuple(
        [
            (REFERENCE + lemmas[end - 1],) if is_aspect else tuple(symbols[first:end])
            for first, end, is_aspect in elements_of(tree)
        ]
    )


def general_tails(elements: Sequence[tuple[int, int, bool]], ground: Tail, tags: Sequence[str]) -> list[Tail]:
    """Rule 4: one qualifier at a time."""
    return [
        (*ground[:index], element, *ground[index + 1 :])
        for index, (first, end, is_aspect) in enumerate(elements)
        if not is_aspect
        for element in _general_forms(ground[index], tags[first:end])
    ]


def is_anchored(tree: Tree) -> bool:
    """Rule 3: the head is generalised only where a nested pattern with a ground head anchors the tail."""
    return any(modifier.is_aspect for modifier in tree.modifiers)


def _general_forms(element: Element, tags: Sequence[str]) -> list[Element]:
    """Rule 2: as a unigram with the tag of its last word, and as an n-gram, word by word."""
    forms: list[Element] = [(tags[-1],)]
    if len(tags) > 1:
        forms += [(*element[:at], tag, *element[at + 1 :]) for at, tag in enumerate(tags)]
    return forms


@lru_cache(maxsize=10_000)
def elements_of(tree: Tree) -> list[tuple[int, int, bool]]:
    """The modifiers, with the commas and conjunctions between them: where each lies, and whether it nests."""
    elements = []
    starts = {modifier.first: modifier for modifier in tree.modifiers}
    position = tree.first
    while position < tree.last:
        part = starts.get(position, Tree(position, position))
        elements.append((part.first, position := part.last + 1, part.is_aspect))
    return elements
