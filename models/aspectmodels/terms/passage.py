"""A tagged text as columns: the one form in which both labels and listings are described."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, chain

from msgspec import Struct

from aspectmodels.text.document import Document, Token

_HYPHEN = re.compile("(-)")


class Passage(Struct, frozen=True, gc=False):
    """One entry a token in each column. `shapes` has one letter a token; `breaks` are sentence ends."""

    lang: str
    words: list[str]
    lemmas: list[str]
    tags: list[str]
    pos: list[str]
    shapes: str
    starts: list[int]
    ends: list[int]
    breaks: list[int]

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The bounds of the sentences that hold these tokens."""
        before = bisect_right(self.breaks, start)
        return self.breaks[before - 1] if before else 0, self.breaks[bisect_right(self.breaks, end - 1)]

    def tokens_at(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that these offsets of the text touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def name(self, start: int, end: int) -> str:
        """The candidate that these tokens spell: their words, with a final noun in the singular."""
        last = self.lemmas[end - 1] if self.pos[end - 1] == "NOUN" else self.words[end - 1]
        return " ".join([*self.words[start : end - 1], last]).replace(" - ", "-")


def read_passage(document: Document) -> Passage:
    """Hyphens split words here, since a label may judge half of "hard-line"."""
    sentences = [
        [piece for token in sentence for piece in (_pieces(token) if "-" in token.word else (token,))]
        for sentence in document.sentences
    ]
    tokens = list(chain.from_iterable(sentences))
    return Passage(
        document.lang,
        [token.word for token in tokens],
        [token.lemma or token.word for token in tokens],
        [token.tag or token.pos for token in tokens],
        [token.pos for token in tokens],
        "".join([_shape(document.text[token.start : token.end]) for token in tokens]),
        [token.start for token in tokens],
        [token.end for token in tokens],
        list(accumulate(map(len, sentences))),
    )


def split_spelling(spelling: str) -> list[str]:
    """A candidate's words, as a passage would hold them."""
    return spelling.replace("-", " - ").split()


def _pieces(token: Token) -> list[Token]:
    words = _HYPHEN.split(token.word)
    # Markup or an entity inside the word leaves the pieces' offsets unknown.
    if not all(words) or len(token.word) != token.end - token.start:
        return [token]
    lemmas = _HYPHEN.split(token.lemma)
    pieces, start = [], token.start
    for word, lemma in zip(words, lemmas if len(lemmas) == len(words) else words, strict=True):
        tag, pos = ("HYPH", "PUNCT") if word == "-" else (token.tag, token.pos)
        pieces.append(Token(word, word, start, start + len(word), tag, pos, lemma))
        start += len(word)
    return pieces


def _shape(source: str) -> str:
    """Read from the source, because learned orthography recases listings and not labels."""
    if source.isalpha():
        return "x" if source.islower() else "A" if source.isupper() else "X" if source.istitle() else "m"
    if source.isdigit():
        return "9"
    return "c" if any(map(str.isalnum, source)) else "."
