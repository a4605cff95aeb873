"""The phrases that give a status, found in a sentence's words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from aspectmodels.text.en import english


class Cue(NamedTuple):
    kind: str
    first: int
    end: int


_KINDS = {
    words: kind
    for kind, *phrases in english.rows("status")
    for phrase in phrases
    for words in product(*(place.split("|") for place in phrase.split("_")))
}


def _lengths() -> dict[str, list[int]]:
    lengths = defaultdict(set)
    for words in _KINDS:
        lengths[words[0]].add(len(words))
    return {word: sorted(own, reverse=True) for word, own in lengths.items()}


_LENGTHS = _lengths()
# A word of each phrase, and no common one if it has another. Most sentences hold none.
_COMMON = frozenset().union(
    *(english.groups("grammar")[name] for name in ("determiner", "preposition", "copula"))
)
TELLING = frozenset(max(words, key=lambda word: (word not in _COMMON, len(word))) for words in _KINDS)


def cues(words: tuple[str, ...]) -> Iterator[Cue]:
    """The longest at each place, and none that begins inside another."""
    end = 0
    for first in [at for at, word in enumerate(words) if word in _LENGTHS]:
        for length in _LENGTHS[words[first]] if first >= end else ():
            if first + length <= len(words) and (kind := _KINDS.get(words[first : first + length])):
                end = first + length
                yield Cue(kind, first, end)
                break


def kind_of(words: Sequence[str]) -> str | None:
    """The kind of cue that these words are, and nothing more."""
    return _KINDS.get(tuple(words))
