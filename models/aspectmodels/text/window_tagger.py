"""spaCy's small English tagger, run on its own weights with less overhead.

The network embeds each word with no regard to its neighbours, then mixes neighbours through a few
maxout layers. So a word's embedding and its lemma are computed once, and a batch of sentences is
a handful of matrix products with no `Doc` built. The tags are spaCy's own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from aspectmodels.text.dictionary import Dictionary
from aspectmodels.text.document import Sentence
from aspectmodels.text.tagging import SHAPE_POS, forget_lemmas, shown_form

Matrix = NDArray[np.float32]

CACHED_WORDS = 40_000
CACHED_SENTENCES = 10_000
_BLOCK_ROWS = 512
# Content words with these tags are their own lemmas, and need none of spaCy's rules.
_BASE_FORMS = {"NN": "NOUN", "NNP": "PROPN", "JJ": "ADJ"}
_EPSILON = np.float32(1e-8)


def is_supported(nlp: Language) -> bool:
    if nlp.pipe_names != ["tok2vec", "tagger", "attribute_ruler", "lemmatizer"]:
        return False
    model = nlp.config["components"]["tok2vec"]["model"]
    return bool(
        model.get("embed", {}).get("@architectures") == "spacy.MultiHashEmbed.v2"
        and model["encode"]["@architectures"] == "spacy.MaxoutWindowEncoder.v2"
        and model["encode"]["window_size"] == 1
    )


class _Layer:
    """A residual maxout over each row and its two neighbours, with layer normalisation."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        self.weights: Matrix = np.ascontiguousarray(maxout.get_param("W").transpose(1, 0, 2))
        self.pieces, self.width, _ = self.weights.shape
        self.weights = self.weights.reshape(self.pieces * self.width, -1)
        self.bias: Matrix = maxout.get_param("b").T.reshape(-1, 1).copy()
        self.gain: Matrix = norm.get_param("G")[:, None]
        self.shift: Matrix = norm.get_param("b")[:, None]

    def apply(self, columns: Matrix) -> Matrix:
        """Takes a column for each word, and returns all but the first and the last."""
        mixed = self.weights @ np.concatenate((columns[:, :-2], columns[:, 1:-1], columns[:, 2:]))
        mixed += self.bias
        best: Matrix = mixed.reshape(self.pieces, self.width, -1).max(axis=0)
        best -= best.mean(axis=0)
        best /= np.sqrt(np.einsum("ij,ij->j", best, best) / self.width + _EPSILON)
        best *= self.gain
        best += self.shift
        best += columns[:, 1:-1]
        return best


class WindowTagger:
    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self._dictionary = Dictionary(nlp)
        tok2vec: Any = nlp.get_pipe("tok2vec")
        tagger: Any = nlp.get_pipe("tagger")
        self._embed = tok2vec.model.get_ref("embed")
        nodes = list(tok2vec.model.get_ref("encode").walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        self._layers = [_Layer(maxout, norm) for maxout, norm in zip(maxouts, norms, strict=True)]
        softmax = tagger.model.get_ref("softmax")
        self._weights: Matrix = softmax.get_param("W")
        self._bias: Matrix = softmax.get_param("b")
        self._labels: tuple[str, ...] = tagger.labels
        # Row 0 is the padding between sentences.
        self._rows: dict[str, int] = {}
        self._vectors: Matrix = np.zeros((1, self._layers[0].width), dtype=np.float32)
        self._readings: dict[tuple[str, int], tuple[str, str, str, str]] = {}
        self._recent: dict[tuple[str, ...], list[int]] = {}

    def tag(self, sentences: Sequence[Sentence]) -> None:
        if len(self._rows) > CACHED_WORDS or len(self._readings) > 2 * CACHED_WORDS:
            self._rows.clear()
            self._readings.clear()
        if len(self._recent) > CACHED_SENTENCES:
            self._recent.clear()
        shown = [tuple([shown_form(t) if t.tag else t.form for t in sentence]) for sentence in sentences]
        self._predict([forms for forms in dict.fromkeys(shown) if forms not in self._recent])
        pairs = [pair for forms in shown for pair in zip(forms, self._recent[forms], strict=True)]
        self._lemmatize(list(set(pairs).difference(self._readings)))
        tokens = (token for sentence in sentences for token in sentence)
        for token, reading in zip(tokens, map(self._readings.__getitem__, pairs), strict=True):
            if token.tag:
                token.pos, token.lemma = SHAPE_POS[token.tag], token.word
            else:
                token.tag, token.pos, token.lemma, token.classes = reading

    def _predict(self, sentences: list[tuple[str, ...]]) -> None:
        self._embed_new(list({form for forms in sentences for form in forms}.difference(self._rows)))
        reach = len(self._layers)
        padding = [0] * reach
        rows = list(padding)
        for forms in sentences:
            rows += map(self._rows.__getitem__, forms)
            rows += padding
        labels: list[int] = []
        # Blocks keep the working set in the processor's cache.
        for first in range(0, len(rows) - 2 * reach, _BLOCK_ROWS):
            columns = np.ascontiguousarray(self._vectors[rows[first : first + _BLOCK_ROWS + 2 * reach]].T)
            for layer in self._layers:
                columns = layer.apply(columns)
            labels += (columns.T @ self._weights.T + self._bias).argmax(axis=1).tolist()
        position = 0
        for forms in sentences:
            self._recent[forms] = labels[position : position + len(forms)]
            position += len(forms) + reach

    def _embed_new(self, forms: list[str]) -> None:
        if not forms:
            return
        first = len(self._rows) + 1
        if first + len(forms) > len(self._vectors):
            grown = np.zeros((2 * (first + len(forms)), self._vectors.shape[1]), dtype=np.float32)
            grown[:first] = self._vectors[:first]
            self._vectors = grown
        with self._nlp.memory_zone():
            self._vectors[first : first + len(forms)] = self._embed.predict([Doc(self._nlp.vocab, forms)])[0]
        self._rows.update((form, first + index) for index, form in enumerate(forms))

    def _lemmatize(self, new_pairs: list[tuple[str, int]]) -> None:
        pairs = []
        for form, label in new_pairs:
            word, tag = form.lower(), self._labels[label]
            if tag in _BASE_FORMS and word.isalpha() and word not in self._nlp.Defaults.stop_words:
                self._readings[form, label] = tag, _BASE_FORMS[tag], word, self._dictionary.classes(word)
            else:
                pairs.append((form, label))
        if not pairs:
            return
        with self._nlp.memory_zone():
            # A comma between the words keeps rules that read two words from firing across them.
            words = [word for form, _ in pairs for word in (form, ",")]
            tags = [tag for _, label in pairs for tag in (self._labels[label], ",")]
            doc = Doc(self._nlp.vocab, words, tags=tags)
            for name in ("attribute_ruler", "lemmatizer"):
                doc = self._nlp.get_pipe(name)(doc)
            for pair, token in zip(pairs, list(doc)[::2], strict=True):
                word = pair[0].lower()
                lemma = token.lemma_.lower() or word
                self._readings[pair] = token.tag_, token.pos_, lemma, self._dictionary.classes(word)
        forget_lemmas(self._nlp)
