"""Formal contexts: Ganter and Wille, Formal Concept Analysis: Mathematical Foundations, 1999, ch. 1.

Sets of objects and of attributes are Python integers, a bit for each member.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain


def bitset(members: Iterable[int]) -> int:
    bits = 0
    for member in members:
        bits |= 1 << member
    return bits


def members(bits: int) -> Iterator[int]:
    """The positions of the bits that are set, highest first."""
    while bits:
        top = bits.bit_length() - 1
        yield top
        bits ^= 1 << top


class FormalContext:
    """Objects, each a set of attributes. Attributes are numbered from the commonest."""

    def __init__(self, objects: Sequence[Collection[str]]) -> None:
        frequency = Counter(chain.from_iterable(objects))
        self.attributes = sorted(frequency, key=lambda name: (-frequency[name], name))
        self.index = {name: number for number, name in enumerate(self.attributes)}
        self.rows = [sorted(map(self.index.__getitem__, names)) for names in objects]
        self.intents = [bitset(row) for row in self.rows]
        self.columns = [0] * len(self.attributes)
        for number, row in enumerate(self.rows):
            bit = 1 << number
            for attribute in row:
                self.columns[attribute] |= bit

    def extent(self, attributes: Iterable[str]) -> int:
        """The objects that have all these attributes."""
        objects = (1 << len(self.rows)) - 1
        for name in attributes:
            if name not in self.index:
                return 0
            objects &= self.columns[self.index[name]]
        return objects

    def intent(self, objects: Iterable[int]) -> int:
        """The attributes that all these objects share."""
        shared = -1
        for number in objects:
            shared &= self.intents[number]
        return shared if shared >= 0 else (1 << len(self.attributes)) - 1

    def names(self, intent: int) -> list[str]:
        return sorted(self.attributes[number] for number in members(intent))
