"""The vectors that spaCy's small English tagger gives to words before it looks at their neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import get_string_id
from thinc.api import Ragged

from aspectmodels.text.tagging.window_network import Indexes, Matrix

_FEATURES = ("NORM", "PREFIX", "SUFFIX", "SHAPE")
# Two more: every word is shown with a space after it, and none is a space.
_SPACING = (1, 0)
# No token is empty, so this stands for the zeros between sentences.
GAP = ""


class Embeddings:
    """Each word's is computed once, until `clear`."""

    def __init__(self, nlp: Language, width: int) -> None:
        tok2vec: Any = nlp.get_pipe("tok2vec")
        _, _, self._hashing, self._mixing, _ = tok2vec.model.get_ref("embed").layers
        vocab: Any = nlp.vocab
        self._getters = [vocab.lex_attr_getters[IDS[name]] for name in _FEATURES]
        self._vectors: Matrix = np.zeros((1, width), dtype=np.float32)
        self._rows = {GAP: 0}

    def __len__(self) -> int:
        return len(self._rows)

    def clear(self) -> None:
        self._rows = {GAP: 0}

    def of(self, forms: Sequence[str]) -> tuple[Matrix, Indexes]:
        """The vectors of the distinct forms, the gap's first, and each form's row among them."""
        if new := set(forms).difference(self._rows):
            self._add(sorted(new))
        rows = np.fromiter(map(self._rows.__getitem__, forms), np.intp, len(forms))
        distinct, text = np.unique(rows, return_inverse=True)
        return self._vectors[distinct], text

    def _add(self, forms: list[str]) -> None:
        first, end = len(self._rows), len(self._rows) + len(forms)
        if end > len(self._vectors):
            grown = np.zeros((2 * end, self._vectors.shape[1]), dtype=np.float32)
            grown[:first] = self._vectors[:first]
            self._vectors = grown
        features = [(*[get_string_id(getter(form)) for getter in self._getters], *_SPACING) for form in forms]
        ops = self._hashing.ops
        words = Ragged(ops.asarray(features, dtype="uint64"), ops.asarray1i([len(forms)]))
        self._vectors[first:end] = self._mixing.predict(self._hashing.predict(words)).dataXd
        self._rows.update(zip(forms, range(first, end), strict=True))
