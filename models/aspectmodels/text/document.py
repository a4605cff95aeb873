"""Tokens, sentences and documents. Tokens point into the untouched text."""

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from aspectmodels.core.events import Status


class Token(Struct, gc=False):
    """`form` is the normalised spelling that the tagger saw, and `word` is that in lower case.

    `tag` is a Penn tag in English; `pos` is a universal one in every language. `lemma` is lower case.
    `classes` holds a letter for each word class that a dictionary allows: n, v, a and r for adverbs.
    """

    form: str
    word: str
    start: int
    end: int
    tag: str = ""
    pos: str = ""
    lemma: str = ""
    classes: str = ""


Sentence = list[Token]


class Reading(Struct, frozen=True):
    """The fitted reader's first pass, with a row for each token and for each break around a sentence.

    `sentences` has the English ones, each with its first row. `scores` has a column for each role.
    """

    words: tuple[str, ...]
    tags: tuple[str, ...]
    sentences: list[tuple[int, Sentence]]
    states: NDArray[np.float32]
    scores: NDArray[np.float32]


class Document(Struct):
    """`spellings` holds the count keys of the words as they were written, before recasing.

    `statuses` has the offsets of each token that is not present, once they are read.
    """

    text: str
    lang: str
    sentences: list[Sentence]
    spellings: list[str] = field(default_factory=list)
    reading: Reading | None = None
    statuses: list[tuple[int, int, Status]] | None = None
