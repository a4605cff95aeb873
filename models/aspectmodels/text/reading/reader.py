"""The first reading: of one text, with nothing known of its domain. Counts are taken from it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, compress
from threading import Lock

import numpy as np

from aspectmodels.text.document import Document, Reading, Sentence
from aspectmodels.text.en.language import english_sentences
from aspectmodels.text.reading.network import Network, shipped_network
from aspectmodels.text.reading.roles import Role
from aspectmodels.text.reading.words import familiar, plain, spelt_words, traits, written_tag
from aspectmodels.text.vectors import word_vectors

# The tags that patterns tell apart. The weights depend on their order.
TAGS = ("X", "NN", "NNP", "JJ", "JJR", "VBG", "VBN", "VB", "RB", "CC", ",", "HYPH", "POS", "IN", "DT")
CACHED_WORDS = 30_000
_GROUP_ROWS = 400

# A word's state, its lower case, and any tag that its spelling settles.
_Word = tuple[bytes, str, str]


class TextReader:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._words: dict[str, _Word] = {}
        self._lock = Lock()

    def read(self, documents: Sequence[Document]) -> list[Reading]:
        """Each document is read once, and keeps its reading."""
        for group in groups([document for document in documents if document.reading is None]):
            self._read(group)
        return [document.reading for document in documents if document.reading]

    def _read(self, documents: Sequence[Document]) -> None:
        spelt = list(map(spelt_words, documents))
        embedded, words, written = zip(*self._known(list(chain.from_iterable(spelt))), strict=True)
        states = np.frombuffer(b"".join(embedded), np.float32).reshape(len(words), -1)
        states, scores = self.network.read(states, list(map(len, spelt)))
        guessed = scores[:, len(Role) :].argmax(axis=1).tolist()
        tags = [tag or TAGS[guess] for tag, guess in zip(written, guessed, strict=True)]
        end = 0
        for document, own in zip(documents, spelt, strict=True):
            rows = slice(end, end := end + len(own))
            places = _english_places(document.sentences)
            document.reading = Reading(
                words[rows], tuple(tags[rows]), places, states[rows], scores[rows, : len(Role)]
            )

    def _known(self, spelt: Sequence[str]) -> list[_Word]:
        with self._lock:
            if len(self._words) > CACHED_WORDS:
                self._words.clear()
            if new := list(set(spelt).difference(self._words)):
                shown = list(map(familiar, new))
                vectors = np.array([word_vectors()[plain(word)] for word in shown])
                states = self.network.embed(vectors, [traits(word) for word in shown])
                for word, state in zip(new, states, strict=True):
                    self._words[word] = (
                        state.tobytes(),
                        plain(word),
                        written_tag(word) if word.strip() else "X",
                    )
            return list(map(self._words.__getitem__, spelt))


def groups(documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
    """Enough rows to make matrix products quick, and few enough for the processor's cache."""
    first = rows = 0
    for end, document in enumerate(documents, 1):
        rows += sum(map(len, document.sentences)) + 1
        if rows >= _GROUP_ROWS or end == len(documents):
            yield documents[first:end]
            first, rows = end, 0


def _english_places(sentences: Sequence[Sentence]) -> list[tuple[int, Sentence]]:
    firsts = accumulate((len(sentence) + 1 for sentence in sentences), initial=1)
    return list(compress(zip(firsts, sentences, strict=False), english_sentences(sentences)))


@cache
def shipped_reader() -> TextReader:
    return TextReader(shipped_network())
