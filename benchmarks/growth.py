"""The counts of more listings than anyone has to hand, grown from real ones.

Each kind of key grows as a Pitman-Yor process (Pitman and Yor 1997): new keys arrive by Heaps' law, with the
exponent that the real listings show, and all other uses go to known keys in proportion to their counts.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from string import ascii_lowercase

import numpy as np

from aspectmodels.core.counts import Counts

_STEP = 1.1


def by_kind(counts: Counts) -> dict[str, Counts]:
    kinds: dict[str, Counts] = {}
    for key in sorted(counts):
        kinds.setdefault(key.partition("\t")[0], {})[key] = counts[key]
    return kinds


def heaps_exponent(distinct: Mapping[int, int]) -> float:
    """Of distinct keys against listings: the slope between their logarithms."""
    return float(np.polyfit(np.log(list(distinct)), np.log(list(distinct.values())), 1)[0])


def grown_counts(real: Counts, exponent: float, times: float, random: np.random.Generator) -> np.ndarray:
    """At `times` the listings: the counts of the real keys, and then those of the new ones."""
    counts = np.array(list(real.values()))
    uses = counts.sum()
    for size in np.geomspace(1, times, 2 + int(math.log(times, _STEP)))[1:]:
        new = round(len(real) * size**exponent) - len(counts)
        weights = counts - exponent
        counts += random.multinomial(round(uses * size) - counts.sum() - new, weights / weights.sum())
        counts = np.concatenate([counts, np.ones(new, counts.dtype)])
    return counts


def grown_keys(real: Counts, words: Counter[str], random: np.random.Generator) -> Iterator[str]:
    """The real keys, and then without end those seen once, each time with their rarest word renamed."""
    yield from real
    rare = [_around_rarest(key, words) for key, count in real.items() if count == 1]
    random.shuffle(rare)
    generation = 0
    while rare:
        ending = _ending(generation := generation + 1)
        yield from (start + ending + rest for start, rest in rare)


def _around_rarest(key: str, words: Counter[str]) -> tuple[str, str]:
    """The key, cut at the end of that word. Its words are its first field."""
    kind, field, *_ = key.split("\t")
    if kind == "g":
        # A facet's key is JSON. Its words are its value if that is text, and else its name.
        cut = key.index('",', key.index('",') + 2)
        cut = key.index('",', cut + 2) if key[cut + 2] == '"' else cut
        return key[:cut], key[cut:]
    own = field.split("|")
    rarest = min(range(len(own)), key=lambda at: (not own[at][:1].isalpha(), words[own[at].lower()]))
    cut = len(kind) + 1 + len("|".join(own[: rarest + 1]))
    return key[:cut], key[cut:]


def _ending(generation: int) -> str:
    """Letters that make no English word, and no plural."""
    letters = ""
    while generation:
        generation, digit = divmod(generation, len(ascii_lowercase))
        letters += ascii_lowercase[digit]
    return letters + "q"
