"""From a parenthesization to a typed ground pattern (Gunes et al. 2016, Example 5)."""

from collections.abc import Sequence

from aspectmodels.aspects.paper.segmentation import Level
from aspectmodels.aspects.tree import Tree


def to_tree(level: Level, is_head: Sequence[bool], positions: Sequence[int]) -> Tree:
    """`positions` places each parenthesized word among the phrase's tokens."""
    [tree] = _trees(level, is_head, positions)
    return Tree(tree.first, tree.last, True, tree.modifiers)


def _trees(level: Level, is_head: Sequence[bool], positions: Sequence[int]) -> list[Tree]:
    """A level with no head is one multi-word modifier, unless that would swallow a nested aspect.

    Elements that link to a head inside a level are that head's modifiers, so they nest.
    """
    trees: list[Tree] = []
    linked = 0
    for element in level:
        if not isinstance(element, int):
            trees += _trees(element, is_head, positions)
            continue
        position = positions[element]
        if not is_head[element]:
            trees.append(Tree(position, position))
            continue
        start = 0 if element == level[-1] else linked
        tail = tuple(trees[start:])
        trees[start:] = [Tree(tail[0].first if tail else position, position, bool(tail), tail)]
        linked = len(trees)
    return trees if any(tree.is_aspect for tree in trees) else [Tree(trees[0].first, trees[-1].last)]
