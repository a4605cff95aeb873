"""From each token's roles to trees."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from aspectmodels.aspects.tree import Tree
from aspectmodels.text.en.chunking import MAX_PHRASE_TOKENS
from aspectmodels.text.reading.network import UNIT, Matrix
from aspectmodels.text.reading.roles import Role

# Below this, any word would be a head.
LOWEST_SCORE = 0.02
MAX_REACH = 2 * MAX_PHRASE_TOKENS

COUNTS = frozenset({Role.COUNT, Role.INNER_COUNT, Role.COUNT_VALUE})
_BETWEEN = frozenset({Role.JOINT, Role.LINK})
_CONTINUING = frozenset({Role.MORE, Role.INNER_MORE, Role.MORE_VALUE})
_INNER = frozenset({Role.INNER_QUALIFIER, Role.INNER_MORE, Role.INNER_COUNT})
_MARKS = frozenset(",;:-–—/&+=([")
# The sums of these columns: a head, a part before one, and a part after one.
_GROUPS = np.array([Role.OUTSIDE, Role.HEAD, Role.JOINT, Role.LINK])

# Its first token in the sentence, the roles from there on, and its score.
Phrase = tuple[int, tuple[int, ...], float]


def probabilities(scores: Matrix) -> NDArray[np.float64]:
    odds = np.exp(scores.astype(np.float64) / UNIT)
    found: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return found


class Decoder:
    """Lowering the minimum score adds aspects, and changes none."""

    def __init__(self, chances: NDArray[np.float64], words: Sequence[str]) -> None:
        self._words = words
        _, head, before, after = np.add.reduceat(chances, _GROUPS, axis=1).T
        self._head = head.tolist()
        self._heads = np.flatnonzero((head > before) & (head > after) & (head >= LOWEST_SCORE)).tolist()
        self._before = np.where((before >= head) & (before >= after), before, 0.0).tolist()
        self._after = np.where((after >= head) & (after > before), after, 0.0).tolist()
        self._role_before = (chances[:, Role.JOINT : Role.LINK].argmax(axis=1) + Role.JOINT).tolist()
        self._role_after = (chances[:, Role.LINK :].argmax(axis=1) + Role.LINK).tolist()

    def phrases(self, first: int, end: int, min_score: float) -> list[Phrase]:
        """The aspects of the sentence in these rows."""
        words, found = self._words, []
        for head in self._heads[bisect_left(self._heads, first) : bisect_left(self._heads, end)]:
            score = self._head[head]
            if score < min_score or not words[head][0].isalnum():
                continue
            # A modifier is no likelier than its head, so it is judged given that.
            start, stop, even = head, head + 1, score / 2
            while start > max(first, head - MAX_REACH) and self._before[start - 1] >= even:
                start -= 1
            while stop < min(end, head + MAX_REACH) and self._after[stop] >= even:
                stop += 1
            while start < head and (self._role_before[start] == Role.JOINT or words[start] in _MARKS):
                start += 1
            while stop > head + 1 and (self._role_after[stop - 1] == Role.LINK or words[stop - 1] in _MARKS):
                stop -= 1
            roles = [*self._role_before[start:head], int(Role.HEAD), *self._role_after[head + 1 : stop]]
            if not _MARKS.isdisjoint(words[start:stop]):
                _free_marks(roles, words[start:stop])
            found.append((start - first, tuple(roles), score))
        return found


def _free_marks(roles: list[int], words: Sequence[str]) -> None:
    """Punctuation may stand inside a modifier, but neither opens nor ends one."""
    for at in reversed(range(len(roles) - 1)):
        if words[at] in _MARKS and not (roles[at] in _CONTINUING and roles[at + 1] in _CONTINUING):
            roles[at] = int(Role.JOINT)


@lru_cache(maxsize=10_000)
def tree_of(roles: tuple[int, ...]) -> Tree:
    """Any run of roles with one head gives a tree: a part that is out of place opens a plain modifier."""
    modifiers: list[Tree] = []
    waiting = 0
    for at, role in enumerate(roles):
        if role == Role.HEAD or role in _BETWEEN:
            continue
        last = modifiers[-1] if modifiers else None
        if (
            role == Role.INNER_HEAD
            and last
            and not last.is_aspect
            and (waiting or roles[last.first] in COUNTS)
        ):
            inner = modifiers[-max(waiting, 1) :]
            modifiers[-len(inner) :] = [Tree(inner[0].first, at, True, tuple(inner))]
            waiting = 0
        elif role in _CONTINUING and last and last.last == at - 1 and not last.is_aspect:
            modifiers[-1] = Tree(last.first, at)
        else:
            modifiers.append(Tree(at, at))
            waiting = waiting + 1 if role in _INNER else 0
    head = roles.index(Role.HEAD)
    return Tree(min(head, modifiers[0].first) if modifiers else head, head, True, tuple(modifiers))
