"""A tagged text as columns: the one form in which both labels and listings are described."""

from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct

from aspectmodels.text.document import Document


class Passage(Struct, frozen=True, gc=False):
    """One entry a token in each column. `shapes` has one letter a token; `breaks` are sentence ends."""

    words: list[str]
    lemmas: list[str]
    tags: list[str]
    pos: list[str]
    shapes: str
    breaks: list[int]

    @classmethod
    def of(cls, document: Document) -> "Passage":
        tokens = [token for sentence in document.sentences for token in sentence]
        return cls(
            [token.word for token in tokens],
            [token.lemma or token.word for token in tokens],
            [token.tag for token in tokens],
            [token.pos for token in tokens],
            "".join([_shape(document.text[token.start : token.end]) for token in tokens]),
            list(accumulate(map(len, document.sentences))),
        )

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The bounds of the sentences that hold these tokens."""
        before = bisect_right(self.breaks, start)
        return self.breaks[before - 1] if before else 0, self.breaks[bisect_right(self.breaks, end - 1)]

    def cut(self, start: int, end: int) -> "Passage":
        part = slice(start, end)
        breaks = [position - start for position in self.breaks if start < position < end]
        return Passage(
            self.words[part],
            self.lemmas[part],
            self.tags[part],
            self.pos[part],
            self.shapes[part],
            [*breaks, len(self.words[part])],
        )

    def name(self, start: int, end: int) -> str:
        """The candidate that these tokens spell: their words, with a final noun in the singular."""
        last = self.lemmas[end - 1] if self.pos[end - 1] == "NOUN" else self.words[end - 1]
        return " ".join([*self.words[start : end - 1], last])


def _shape(source: str) -> str:
    """Read from the source, because learned orthography recases listings and not labels."""
    if source.isalpha():
        return "x" if source.islower() else "A" if source.isupper() else "X" if source.istitle() else "m"
    if source.isdigit():
        return "9"
    return "c" if any(map(str.isalnum, source)) else "."
