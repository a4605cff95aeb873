"""Matches all patterns at all heads of a batch at once: one trie, read leftwards, a step for each token."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from aspectmodels.aspects.model import REFERENCE, ScoredPattern
from aspectmodels.text.en.chunking import MAX_PHRASE_TOKENS

Ids = NDArray[np.int64]

# A reference stands for its cluster's commonest patterns with a count, and a pattern for so many in all.
_NESTED_FORMS, _FORMS = 3, 9


class SortedMap:
    """From pairs of ids to the place of each among those given, counted from 1. Any other pair gives 0."""

    def __init__(self, pairs: Iterable[tuple[int, int]]) -> None:
        keys = np.array([-1, *(first << 32 | second for first, second in pairs)], np.int64)
        self._places = keys.argsort()
        self._keys = keys[self._places]

    def get(self, firsts: Ids, seconds: Ids) -> Ids:
        keys = firsts << 32 | seconds
        at = self._keys.searchsorted(keys, "right") - 1
        found: Ids = self._places[at] * (self._keys[at] == keys)
        return found


class BatchMatcher:
    def __init__(self, patterns: Sequence[ScoredPattern], ids: dict[str, int]) -> None:
        """`ids` numbers the symbols, and gains those that it lacks."""
        steps: dict[tuple[int, int], int] = {}
        scores: dict[int, float] = defaultdict(float)
        for symbols, score in _flattened(patterns):
            state = 0
            for symbol in reversed(symbols):
                state = steps.setdefault((state, ids.setdefault(symbol, len(ids))), len(steps) + 1)
            scores[state] = max(scores[state], score)
        self._steps = SortedMap(steps)
        self._scores = np.array([scores[state] for state in range(len(steps) + 1)], np.float32)

    def match(self, clusters: Ids, words: Ids, tags: Ids, opens: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Each token's best score as a head alone, as a head with more, as the first of a match, and in one.

        `opens` marks the first token of each sentence.
        """
        alone, head, first, inside = found = np.zeros((4, len(words)), np.float32)
        heads = np.tile(np.arange(len(words)), 2)
        states = self._steps.get(np.zeros_like(heads), np.concatenate([clusters, tags]))
        alone[:] = self._scores[states[: len(words)]]
        for length in range(1, MAX_PHRASE_TOKENS):
            alive = np.flatnonzero(states)
            alive = alive[~opens[heads[alive] - length + 1]]
            if not len(alive):
                break
            heads, states = heads[alive], states[alive]
            rows = heads - length
            # A token steps by its word, and by its tag if that is another symbol.
            symbols = np.concatenate([words[rows], tags[rows] * (tags[rows] != words[rows])])
            heads = np.concatenate([heads, heads])
            states = self._steps.get(np.concatenate([states, states]), symbols)
            matched = np.flatnonzero(self._scores[states])
            ends, scores = heads[matched], self._scores[states[matched]]
            np.maximum.at(head, ends, scores)
            np.maximum.at(first, ends - length, scores)
            np.maximum.at(inside, (ends[:, None] - np.arange(1, length + 1)).ravel(), scores.repeat(length))
        return found.T


def _flattened(patterns: Sequence[ScoredPattern]) -> Iterator[tuple[list[str], float]]:
    """Each pattern's symbols up to its head, with nested patterns in place of its references."""
    nested: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for scored in sorted(patterns, key=lambda scored: (-scored.count, scored.pattern)):
        head, tail = scored.pattern.head, [symbol for own in scored.pattern.tail for symbol in own]
        is_plain = tail and not any(symbol.startswith(REFERENCE) for symbol in tail)
        if is_plain and len(nested[REFERENCE + head]) < _NESTED_FORMS and tail[0] == "CD":
            nested[REFERENCE + head].append((*tail, head))
    for scored in patterns:
        choices = (nested.get(element[0]) or [element] for element in scored.pattern.tail)
        for elements in islice(product(*choices), _FORMS):
            yield [*(symbol for element in elements for symbol in element), scored.pattern.head], scored.score
