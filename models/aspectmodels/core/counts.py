"""Counts: all that induction knows of the listings.

A key is a kind and its fields, joined by tabs, which no token holds. Keeping every kind in one
flat mapping lets the service shard, store and sum counts without knowing what they mean.
"""

from collections.abc import Iterator, Mapping

Counts = dict[str, int]
LISTINGS = "n"


def add(total: Counts, part: Mapping[str, int], sign: int = 1) -> None:
    """Add `part` to `total` in place. A count that reaches zero leaves no key behind."""
    for key, count in part.items():
        if updated := total.get(key, 0) + sign * count:
            total[key] = updated
        else:
            total.pop(key, None)


def merge(*parts: Mapping[str, int]) -> Counts:
    total: Counts = {}
    for part in parts:
        add(total, part)
    return total


def of_kind(counts: Mapping[str, int], kind: str) -> Iterator[tuple[list[str], int]]:
    """The fields and count of each key of one kind, in an order that does not depend on arrival."""
    prefix = kind + "\t"
    for key in sorted([key for key in counts if key.startswith(prefix)]):
        yield key.split("\t")[1:], counts[key]
