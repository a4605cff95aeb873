"""Ground patterns, and the four rules that generalise them (Gunes et al. 2016, Example 6)."""

from collections.abc import Sequence

from aspectmodels.aspects.model import REFERENCE, AspectPattern, Element
from aspectmodels.aspects.tree import Tree


def ground_pattern(tree: Tree, symbols: Sequence[str], lemmas: Sequence[str]) -> AspectPattern:
    """Rule 1 holds already: in `symbols`, numbers and non-content words are tags."""
    return AspectPattern(lemmas[tree.last], tuple(element for element, _ in _elements(tree, symbols, lemmas)))


def generalise(
    tree: Tree, symbols: Sequence[str], lemmas: Sequence[str], tags: Sequence[str]
) -> set[AspectPattern]:
    """The ground pattern and its generalisations, at the outermost level of `tree`."""
    ground = ground_pattern(tree, symbols, lemmas)
    patterns = {ground}
    # Rule 4: one qualifier at a time.
    for index, (_, modifier) in enumerate(_elements(tree, symbols, lemmas)):
        if not modifier.is_aspect:
            span = slice(modifier.first, modifier.last + 1)
            for element in _general_forms(tuple(symbols[span]), tags[span]):
                patterns.add(
                    AspectPattern(ground.head, (*ground.tail[:index], element, *ground.tail[index + 1 :]))
                )
    # Rule 3: the head only where a nested pattern with a ground head anchors the tail.
    if any(modifier.is_aspect for modifier in tree.modifiers):
        patterns.add(AspectPattern(tags[tree.last], ground.tail))
    return patterns


def _general_forms(element: Element, tags: Sequence[str]) -> list[Element]:
    """Rule 2: as an n-gram, word by word, and as a unigram with the tag of its last word."""
    return [(*element[:at], tag, *element[at + 1 :]) for at, tag in enumerate(tags)] + [(tags[-1],)]


def _elements(tree: Tree, symbols: Sequence[str], lemmas: Sequence[str]) -> list[tuple[Element, Tree]]:
    """The modifiers, with the commas and conjunctions between them."""
    elements: list[tuple[Element, Tree]] = []
    starts = {modifier.first: modifier for modifier in tree.modifiers}
    position = tree.first
    while position < tree.last:
        part = starts.get(position, Tree(position, position))
        words = (
            (REFERENCE + lemmas[part.last],) if part.is_aspect else tuple(symbols[part.first : part.last + 1])
        )
        elements.append((words, part))
        position = part.last + 1
    return elements
