"""Noun phrases, found by a regular expression over one letter for each token's tag."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

MAX_PHRASE_TOKENS = 12

_OUTSIDE = "x"
_LETTERS = {
    "NN": "N",
    "NNS": "S",
    "NNP": "P",
    "NNPS": "P",
    "JJ": "J",
    "JJR": "J",
    "JJS": "J",
    "VBG": "G",
    "VBN": "V",
    "PARTICLE": "U",
    "RB": "R",
    "CD": "C",
    "MEASURE": "M",
    "YEAR": "M",
    "CC": "&",
    ",": ",",
    "JOINT": ";",
    "HYPH": "-",
    "POS": "s",
}
# Adjectives, numbers and names may be joined, and so may counted features: "two bed, two bath flat".
_MODIFIERS = r"""(?:R{0,2}[JGV]U?(?:,&?|&|-)? | C[-&](?=C) | C-?J?N[,&](?=C-?J?N[JV]?[NP])
    | P&(?=P{1,3}N{0,2}S) | [NSP][s;]? | C-? | M)"""
_RUN = re.compile(rf"{_MODIFIERS}{{1,40}}", re.VERBOSE)
_LAST_NOUN = re.compile(r".*[NSP]")
# Where phrases touch with nothing between them: after a plural, and before a counted plural.
_SEAM = re.compile(r"(?:(?<=[^C-]S)|(?<=^S))(?=[JVRCMP]|G[^NS]|G$)|(?<=[NP])(?=C[JVGN]*S(?![NP]))")


def letters(tags: Sequence[str]) -> str:
    return "".join([_LETTERS.get(tag, _OUTSIDE) for tag in tags])


def noun_phrases(tag_letters: str) -> list[tuple[int, int]]:
    """Each phrase's first token and its head, which is its last. Determiners stay outside."""
    phrases = []
    offset = 0
    for stretch in tag_letters.split(_OUTSIDE):
        if stretch:
            for first, head in _in_stretch(stretch):
                phrases.append((offset + first, offset + head))
        offset += len(stretch) + 1
    return phrases


@lru_cache(maxsize=10_000)
def _in_stretch(tag_letters: str) -> tuple[tuple[int, int], ...]:
    return tuple(_scan(tag_letters))


def _scan(tag_letters: str) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(tag_letters):
        first = run.start()
        for piece in _SEAM.split(run[0]):
            if nouns := _LAST_NOUN.match(piece):
                head = first + nouns.end() - 1
                start = max(first, head + 1 - MAX_PHRASE_TOKENS)
                while tag_letters[start] in ",&-sU;":
                    start += 1
                yield start, head
            first += len(piece)
