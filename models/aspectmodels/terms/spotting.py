"""Finds the occurrences of candidates, nested ones too, in time that does not grow with their number."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from aspectmodels.core.records import MAX_OVERLAP
from aspectmodels.terms.passage import Passage

# In "a a a …" every candidate occurs at every word, so only a few longer than this may overlap.
SHORT_WORDS = 6


class _Node:
    __slots__ = ("following", "term")

    def __init__(self) -> None:
        self.following: dict[str, _Node] = {}
        self.term: str | None = None


class Spotter:
    """A trie of spellings, in which a token matches by its word or by its lemma."""

    def __init__(self, spellings: Iterable[tuple[Sequence[str], str]]) -> None:
        """Each item is some words, and the candidate that they spell. The first one wins."""
        self._root = _Node()
        for spelling, term in spellings:
            node = self._root
            for word in spelling:
                node = node.following.get(word) or node.following.setdefault(word, _Node())
            node.term = node.term or term

    def find(self, words: Sequence[str], lemmas: Sequence[str]) -> list[tuple[int, int, str]]:
        """The start, end and candidate of each occurrence. A span has one candidate: words beat lemmas."""
        found = []
        long_ends: list[int] = []
        first = self._root.following
        for start, opening in enumerate(words):
            if opening not in first and lemmas[start] not in first:
                continue
            nodes = [self._root]
            if long_ends:
                long_ends = [end for end in long_ends if end >= start]
            for end in range(start, len(words)):
                is_long = end - start >= SHORT_WORDS
                if is_long and len(long_ends) == MAX_OVERLAP:
                    break
                word, lemma, reached = words[end], lemmas[end], []
                for node in nodes:
                    if word in node.following:
                        reached.append(node.following[word])
                    if lemma != word and lemma in node.following:
                        reached.append(node.following[lemma])
                if not (nodes := reached):
                    break
                for node in nodes:
                    if node.term:
                        found.append((start, end + 1, node.term))
                        if is_long:
                            long_ends.append(end)
                        break
        return found

    def find_in(self, passage: Passage) -> list[tuple[int, int, str]]:
        return [
            (first + start, first + end, term)
            for first, last in pairwise([0, *passage.breaks])
            for start, end, term in self.find(passage.words[first:last], passage.lemmas[first:last])
        ]
