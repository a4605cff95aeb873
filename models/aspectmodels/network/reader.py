"""The first reading: of each text alone, with nothing known of its domain. Counts are taken from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse, pairwise
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from aspectmodels.network.encoder import WIDTH, Encoder, Scores, States, best_class, shipped_encoder
from aspectmodels.network.features import Layout, word_keys
from aspectmodels.network.heads import COLUMNS, TAGS, Role
from aspectmodels.text.batch import Batch
from aspectmodels.text.document import Document
from aspectmodels.text.en.language import english_sentences, foreignness

TABLE_WORDS = 40_000
# Patterns and count keys tell only these tags apart. The last four are the tokenizer's.
COARSE_TAGS = (
    *("X", "NN", "NNP", "JJ", "JJR", "VBG", "VBN", "VB", "RB", "CC", ",", "HYPH", "POS", "IN", "DT"),
    *("CD", "MEASURE", "PRICE", "ADD"),
)
_MERGED = {"NNS": "NN", "NNPS": "NNP", "JJS": "JJ", "RBR": "RB", "RBS": "RB", "PRP$": "DT", "TO": "IN"}
_MERGED |= dict.fromkeys(("VBD", "VBP", "VBZ", "MD"), "VB") | {"CD": "X", "ADD": "X"}
_COARSE_IDS = {tag: number for number, tag in enumerate(COARSE_TAGS)}
_COARSE_OF_TAG = np.array([_COARSE_IDS.get(_MERGED.get(tag, tag), 0) for tag in TAGS])
_TAGS, _COARSE = np.array(TAGS, object), np.array(COARSE_TAGS, object)
_NOUNS = np.flatnonzero([tag.startswith("NN") for tag in TAGS])
_MAY_BE_NOUN = np.array([tag.startswith(("JJ", "VB", "RB")) for tag in TAGS])


@dataclass
class Reading:
    """A row for each token of the batch. `tags` are Penn tags, or those that the tokenizer gave."""

    batch: Batch
    states: States
    scores: Scores
    tags: list[str]
    coarse_tags: list[str]
    coarse_ids: NDArray[np.int64]
    is_english: NDArray[np.bool_]
    _documents: dict[int, Document] = field(default_factory=dict)

    def document(self, listing: int) -> Document:
        """Made on demand, for a step that reads word by word. All is present until statuses are read."""
        if listing not in self._documents:
            sentences = self.batch.tokens(listing, self.tags)
            self._documents[listing] = Document(self.batch.texts[listing], "en", sentences, statuses=[])
        return self._documents[listing]

    def is_foreign(self, listing: int) -> bool:
        rows = self.batch.rows(listing)
        return bool(rows) and not self.is_english[rows.start : rows.stop].any()


class WordTable:
    """All that depends on a word alone, computed once. It starts afresh when it is full."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = Lock()
        self._clear(0)

    def look_up(self, keys: Sequence[str]) -> tuple[States, NDArray[np.float64]]:
        """Each word's first state, and its foreignness."""
        with self._lock:
            new = list(dict.fromkeys(filterfalse(self._ids.__contains__, keys)))
            if len(self._ids) + len(new) > len(self._states):
                new = list(dict.fromkeys(keys))
                self._clear(max(TABLE_WORDS, len(new)))
            if new:
                rows = range(len(self._ids), len(self._ids) + len(new))
                self._states[rows] = self._encoder.embed(new)
                self._foreignness[rows] = [foreignness(key.partition("\t")[0]) for key in new]
                self._ids.update(zip(new, rows, strict=True))
            ids = np.fromiter(map(self._ids.__getitem__, keys), np.intp, len(keys))
            return self._states.take(ids, axis=0), self._foreignness[ids]

    def _clear(self, room: int) -> None:
        self._ids: dict[str, int] = {}
        self._states: States = np.empty((room, WIDTH), np.uint8)
        self._foreignness = np.empty(room)


class Reader:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._table = WordTable(encoder)

    def read(self, batch: Batch) -> Reading:
        states, foreign = self._table.look_up(word_keys(batch))
        if batch.forms:
            states = self.encoder.encode(states, Layout(batch.gaps))
        scores = self.encoder.score(states)
        guessed = _best_tags(scores)
        tags, coarse = _TAGS[guessed], _COARSE_OF_TAG[guessed]
        tags[list(batch.shapes)] = list(batch.shapes.values())
        coarse[list(batch.shapes)] = list(map(_COARSE_IDS.__getitem__, batch.shapes.values()))
        is_english = _english_rows(batch, foreign)
        return Reading(batch, states, scores, tags.tolist(), _COARSE[coarse].tolist(), coarse, is_english)

    def read_again(self, reading: Reading, evidence: Sequence[States]) -> Scores:
        """The scores of the roles and statuses, given what a domain's counts say of each token."""
        scores = self.encoder.rescore(reading.states, evidence, COLUMNS["statuses"].stop)
        scores += reading.scores[: len(scores)]
        return scores


def _best_tags(scores: Scores) -> NDArray[np.int32]:
    """An aspect's head is a noun. The tags are fitted to spaCy's, which miss that in "a lovely flat"."""
    by_tag = scores[COLUMNS["tags"]]
    best, roles = best_class(by_tag), best_class(scores[COLUMNS["roles"]])
    missed = np.flatnonzero(_MAY_BE_NOUN[best] & (roles == Role.HEAD))
    best[missed] = _NOUNS[by_tag[np.ix_(_NOUNS, missed)].argmax(axis=0)]
    return best


def _english_rows(batch: Batch, foreign: NDArray[np.float64]) -> NDArray[np.bool_]:
    leads = np.add.reduceat(foreign, batch.sentences[:-1]).tolist() if batch.forms else []
    sentences = [
        own for first, end in pairwise(batch.listings) for own in english_sentences(leads[first:end])
    ]
    return np.array(sentences, np.bool_).repeat(np.diff(batch.sentences))


@cache
def shipped_reader() -> Reader:
    return Reader(shipped_encoder())
