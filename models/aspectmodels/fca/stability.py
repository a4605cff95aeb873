"""Stability: Kuznetsov, On stability of a formal concept, 2007; section 3.3 of Melo Mora and Toussaint.

It is the share of the subsets of an extent that have the same intent. A subset fails to when all
its objects share one more attribute, or when it is empty: so a single object gives 0.5.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from functools import cache
from itertools import chain, islice

EXACT_UP_TO = 12
_SAMPLE = 30
_NEGLIGIBLE = 22


def stability(extent: Sequence[Collection[Hashable]]) -> float:
    """Of the concept with these objects, to four places: exact for small extents, else a lower bound."""
    return round(_exact(extent) if len(extent) <= EXACT_UP_TO else _lower_bound(extent), 4)


def _exact(extent: Sequence[Collection[Hashable]]) -> float:
    subsets: int = 1 << len(extent)
    failing = 1
    for holders in _holders(extent) - {subsets - 1}:
        failing |= _subsets_of(holders)
    return 1 - failing.bit_count() / subsets


def _holders(extent: Sequence[Collection[Hashable]]) -> set[int]:
    holders: dict[Hashable, int] = {}
    for number, attributes in enumerate(extent):
        bit = 1 << number
        for attribute in attributes:
            holders[attribute] = holders.get(attribute, 0) | bit
    return set(holders.values())


@cache
def _subsets_of(objects: int) -> int:
    """A bitset with a bit for each subset of `objects`."""
    subsets = 1
    for number in range(objects.bit_length()):
        if objects >> number & 1:
            subsets |= subsets << (1 << number)
    return subsets


def _lower_bound(extent: Sequence[Collection[Hashable]]) -> float:
    """An attribute that d objects lack spoils one subset in 2**d.

    A larger subset escapes every attribute more easily, so the escapes are positively correlated
    and their joint chance is at least the product.
    """
    if len(extent) <= _SAMPLE:
        # Attributes with the same holders spoil the same subsets, which matters in small extents.
        lacking = [len(extent) - holders.bit_count() for holders in _holders(extent)]
    else:
        # What most of a sample lacks spoils too few subsets to show, so only the rest is counted out.
        sampled = Counter(chain.from_iterable(extent[:_SAMPLE]))
        lacking = [_lacking(extent, name) for name, held in sampled.items() if held > _SAMPLE - _NEGLIGIBLE]
    return math.prod([1 - 0.5**count for count in sorted([len(extent), *lacking]) if count])


def _lacking(extent: Sequence[Collection[Hashable]], attribute: Hashable) -> int:
    return len(list(islice((row for row in extent if attribute not in row), _SAMPLE)))
