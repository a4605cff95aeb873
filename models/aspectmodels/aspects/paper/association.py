"""The counts behind cPMI, over the clustered noun phrases (Gunes et al. 2016, "Segmentation")."""

from collections import Counter
from collections.abc import Container, Iterable

from aspectmodels.aspects.cpmi import DELTA, Words, cpmi


class Association:
    """Counts n-grams, and the phrases in which an n-gram precedes a head, next to it or not."""

    def __init__(
        self, phrases: Iterable[tuple[Words, int]], heads: Container[str], delta: float = DELTA
    ) -> None:
        self._delta = delta
        self._size = 0
        self._ngrams: Counter[Words] = Counter()
        self._modifies: Counter[tuple[Words, str]] = Counter()
        for words, uses in phrases:
            self._size += uses * len(words)
            pairs: set[tuple[Words, str]] = set()
            for end in range(1, len(words) + 1):
                later_heads = [word for word in words[end:] if word in heads]
                for start in range(end):
                    self._ngrams[words[start:end]] += uses
                    pairs.update((words[start:end], head) for head in later_heads)
            for pair in pairs:
                self._modifies[pair] += uses

    def with_head(self, modifier: Words, head: str) -> float:
        return self._cpmi(self._modifies[modifier, head], modifier, (head,))

    def adjacent(self, first: Words, second: Words) -> float:
        return self._cpmi(self._ngrams[first + second], first, second)

    def _cpmi(self, together: int, first: Words, second: Words) -> float:
        return cpmi(together, self._ngrams[first], self._ngrams[second], self._size, self._delta)
