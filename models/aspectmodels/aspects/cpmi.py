"""Corpus-level significant PMI (Damani and Ghonge 2013)."""

import math

Words = tuple[str, ...]

DELTA = 0.7
UNSEEN = -10.0


def cpmi(together: int, first: int, second: int, size: int, delta: float = DELTA) -> float:
    if not together:
        return UNSEEN
    expected = first * second / size + math.sqrt(first) * math.sqrt(math.log(delta) / -2)
    return math.log(together / expected)
