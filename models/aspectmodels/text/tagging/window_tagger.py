"""spaCy's small English tagger, run on its own weights with less overhead.

A word's embedding and lemma are computed once, a recent sentence is tagged once, and a batch of
sentences is a handful of matrix products with no `Doc` built.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language

from aspectmodels.text.document import Sentence
from aspectmodels.text.tagging.embeddings import GAP, Embeddings
from aspectmodels.text.tagging.lemmas import Lemmas, TaggedWord
from aspectmodels.text.tagging.tagger import SHAPE_POS, shown_form
from aspectmodels.text.tagging.window_network import WindowNetwork

CACHED_WORDS = 30_000
CACHED_SENTENCES = 10_000
# The network holds some 3 kB for each word that it is reading.
_GROUP_WORDS = 4_000


def is_supported(nlp: Language) -> bool:
    """The shortcuts were measured on this one pipeline. Any other runs as it is."""
    return (nlp.lang, nlp.meta["name"], nlp.meta["version"].rpartition(".")[0]) == (
        "en",
        "core_web_sm",
        "3.8",
    )


class WindowTagger:
    def __init__(self, nlp: Language) -> None:
        tagger: Any = nlp.get_pipe("tagger")
        self._tags: tuple[str, ...] = tagger.labels
        self._network = WindowNetwork(nlp)
        self._embeddings = Embeddings(nlp, self._network.width)
        self._lemmas = Lemmas(nlp, self._tags)
        self._readings: dict[tuple[str, str], TaggedWord] = {}
        self._recent: dict[tuple[str, ...], list[TaggedWord]] = {}

    def tag(self, sentences: Sequence[Sentence]) -> None:
        if len(self._embeddings) > CACHED_WORDS or len(self._readings) > 2 * CACHED_WORDS:
            self._embeddings.clear()
            self._readings.clear()
        if len(self._recent) > CACHED_SENTENCES:
            self._recent.clear()
        shown = [tuple([shown_form(t) if t.tag else t.form for t in sentence]) for sentence in sentences]
        for group in _groups(forms for forms in dict.fromkeys(shown) if forms not in self._recent):
            self._read(group)
        for sentence, forms in zip(sentences, shown, strict=True):
            for token, reading in zip(sentence, self._recent[forms], strict=True):
                if token.tag:
                    token.pos, token.lemma = SHAPE_POS[token.tag], token.word
                else:
                    token.tag, token.pos, token.lemma, token.classes = reading

    def _read(self, sentences: list[tuple[str, ...]]) -> None:
        gap = [GAP] * self._network.reach
        row = gap.copy()
        for forms in sentences:
            row += forms
            row += gap
        labels = self._network.labels(*self._embeddings.of(row)).tolist()
        pairs = list(zip(filter(None, row), map(self._tags.__getitem__, labels), strict=True))
        if unread := set(pairs).difference(self._readings):
            self._readings |= self._lemmas.read(list(unread))
        readings = list(map(self._readings.__getitem__, pairs))
        position = 0
        for forms in sentences:
            self._recent[forms] = readings[position : position + len(forms)]
            position += len(forms)


def _groups(sentences: Iterable[tuple[str, ...]]) -> Iterator[list[tuple[str, ...]]]:
    group, size = [], 0
    for forms in sentences:
        group.append(forms)
        size += len(forms)
        if size >= _GROUP_WORDS:
            yield group
            group, size = [], 0
    if group:
        yield group
