"""The network of spaCy's small English tagger, run only as deep as each word needs.

Every layer adds to a word's vector what it finds in the two neighbours, so the tagger's last step can
read a tag off any of them. A word whose tag is already clear goes no deeper; a doubtful one gets exactly
spaCy's answer.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]

# After this many layers, the lead in log-odds over the next best tag that settles a word.
CLEAR_LEADS: Mapping[int, float] = {2: 4.0, 3: 3.0}
# Blocks keep the working set in the processor's cache.
_BLOCK_ROWS = 384
_WINDOW = np.array([-1, 0, 1])
_EPSILON = np.float32(1e-8)


class _Layer:
    """A residual maxout over a row and its two neighbours, with layer normalisation."""

    def __init__(self, maxout: Any, norm: Any) -> None:
        self.width: int = maxout.get_dim("nO")
        self._weights: Matrix = maxout.get_param("W").transpose(1, 2, 0).copy()
        self._sides = np.split(self._weights, len(_WINDOW), axis=1)
        self._bias: Matrix = maxout.get_param("b").T[:, None].copy()
        self._gain: Matrix = norm.get_param("G")
        self._shift: Matrix = norm.get_param("b")
        self._average: Matrix = np.full(self.width, 1 / self.width, dtype=np.float32)

    def apply(self, below: Matrix, rows: Indexes, above: Matrix) -> None:
        """Fill in these rows of `above`."""
        for block in _blocks(rows):
            windows = below.take(block[:, None] + _WINDOW, axis=0)
            above[block] = self._finish(windows.reshape(len(block), -1) @ self._weights, windows[:, 1])

    def apply_to_words(self, vectors: Matrix, text: Indexes, above: Matrix) -> None:
        """As `apply` to all the inner rows of `vectors[text]`, but a word that repeats is multiplied once."""
        left, own, right = (vectors @ weights for weights in self._sides)
        for block in _blocks(np.arange(1, len(text) - 1)):
            mixed = left.take(text[block - 1], axis=1)
            mixed += own.take(text[block], axis=1)
            mixed += right.take(text[block + 1], axis=1)
            above[block] = self._finish(mixed, vectors[text[block]])

    def _finish(self, mixed: Matrix, residual: Matrix) -> Matrix:
        mixed += self._bias
        best: Matrix = np.maximum.reduce(mixed)
        best -= (best @ self._average)[:, None]
        best *= ((np.einsum("ij,ij->i", best, best) / self.width + _EPSILON) ** -0.5)[:, None]
        best *= self._gain
        best += self._shift
        best += residual
        return best


class WindowNetwork:
    def __init__(self, nlp: Language) -> None:
        tok2vec: Any = nlp.get_pipe("tok2vec")
        tagger: Any = nlp.get_pipe("tagger")
        nodes = list(tok2vec.model.get_ref("encode").walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        self._layers = [_Layer(maxout, norm) for maxout, norm in zip(maxouts, norms, strict=True)]
        self.reach, self.width = len(self._layers), self._layers[0].width
        softmax = tagger.model.get_ref("softmax")
        self._weights: Matrix = softmax.get_param("W").T.copy()
        self._bias: Matrix = softmax.get_param("b")

    def labels(self, vectors: Matrix, text: Indexes) -> Indexes:
        """The number of each word's tag. `text` holds rows of `vectors`.

        Row 0 is no word but zeros, of which `reach` stand before and after each sentence.
        """
        states = np.empty((self.reach, len(text), self.width), dtype=np.float32)
        computed = np.zeros((self.reach, len(text)), dtype=bool)
        self._layers[0].apply_to_words(vectors, text, states[0])
        words = doubtful = text.nonzero()[0]
        labels = np.zeros(len(text), dtype=np.intp)
        for depth, clear_lead in (*CLEAR_LEADS.items(), (self.reach, 0.0)):
            self._compute(states, computed, depth - 1, doubtful)
            scores = states[depth - 1, doubtful] @ self._weights
            scores += self._bias
            labels[doubtful] = best = scores.argmax(axis=1)
            doubtful = doubtful[_leads(scores, best) < clear_lead]
        return labels[words]

    def _compute(self, states: Matrix, computed: NDArray[np.bool_], level: int, wanted: Indexes) -> None:
        if level and len(rows := wanted[~computed[level, wanted]]):
            self._compute(states, computed, level - 1, _with_neighbours(rows, states.shape[1]))
            self._layers[level].apply(states[level - 1], rows, states[level])
            computed[level, rows] = True


def _blocks(rows: Indexes) -> list[Indexes]:
    return [rows[first : first + _BLOCK_ROWS] for first in range(0, len(rows), _BLOCK_ROWS)]


def _with_neighbours(rows: Indexes, size: int) -> Indexes:
    near = np.zeros(size, dtype=bool)
    near[rows[:, None] + _WINDOW] = True
    return near.nonzero()[0]


def _leads(scores: Matrix, best: Indexes) -> Matrix:
    """How far each row's best score is above its second. This overwrites the best."""
    rows = np.arange(len(scores))
    leads: Matrix = scores[rows, best]
    scores[rows, best] = -np.inf
    leads -= scores[rows, scores.argmax(axis=1)]
    return leads
