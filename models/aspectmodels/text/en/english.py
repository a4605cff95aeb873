"""General English: word lists from `data/`, and how common a word is outside any domain."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

RAREST_ZIPF = 1.0


def rows(name: str) -> Iterator[list[str]]:
    text = files("aspectmodels.text.en").joinpath("data", f"{name}.txt").read_text(encoding="utf-8")
    return (line.split() for line in text.splitlines() if line.strip() and not line.startswith("#"))


@cache
def words(name: str) -> frozenset[str]:
    return frozenset(word for line in rows(name) for word in line)


@cache
def groups(name: str) -> Mapping[str, frozenset[str]]:
    """Each line of the file is a group's name, followed by its words."""
    return {line[0]: frozenset(line[1:]) for line in rows(name)}


@cache
def table(name: str) -> Mapping[str, str]:
    """Each word of `groups`, with the name of its group."""
    return {word: line[0] for line in rows(name) for word in line[1:]}


@cache
def _frequencies() -> Mapping[str, float]:
    from wordfreq import get_frequency_dict

    frequencies: Mapping[str, float] = get_frequency_dict("en", "large")
    return frequencies


def zipf(word: str) -> float:
    """Log10 of a lower-case word's uses in a billion words of general English: 7.7 for "the"."""
    frequency = _frequencies().get(word)
    return math.log10(frequency) + 9 if frequency else RAREST_ZIPF
