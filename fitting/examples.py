"""What the student is shown: texts as rows of a lexicon, with their targets, changed a little each time."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from aspectmodels.network.encoder import UNIT
from aspectmodels.network.features import (
    FEATURE_ROWS,
    Layout,
    shown_word,
    word_features,
    word_hash,
    word_keys,
)
from aspectmodels.network.heads import COLUMNS
from aspectmodels.text import vectors
from aspectmodels.text.batch import Gap
from aspectmodels.text.en import english
from aspectmodels.text.tokenizer import tokenize_batch
from fitting.corpus import TASKS, Text

BATCH_TOKENS = 3072
# So many of the commonest words get a row of their own.
WORDS = 16_000
NO_TAG = -100
# How far a label outweighs the teacher. A text that was written to fit its labels leaves less doubt.
LABEL_SHARE, WRITTEN_SHARE = 0.6, 0.95
# The shares of texts that lose their capitals, and whose line breaks become wide gaps or vanish.
LOWERED, WIDE_LINES, NO_LINES = 0.1, 0.15, 0.04
# As practice for new goods, these shares of words lose their row, take a neighbour's vector, or have none.
NO_ROW, SWAPPED, NO_VECTOR = 0.2, 0.1, 0.03
_NEIGHBOURS, _COMMON_ZIPF = 10, 5.3
_ENDINGS = ("s", "ed", "ing", "ly", "er", "")


@dataclass
class Example:
    """A row for each token. `targets` has the probabilities of the TASKS. `evidence` is for stage two."""

    text: Text
    ids: NDArray[np.int64]
    gaps: NDArray[np.uint8]
    targets: NDArray[np.float16]
    tags: NDArray[np.int64]
    evidence: NDArray[np.uint8] | None = None


class Inputs(NamedTuple):
    """`pieces` and `features` are of the batch's distinct words, and `words` says which each token is."""

    pieces: Tensor
    features: Tensor
    words: Tensor
    layout: Layout


class Lexicon:
    def __init__(self, ids: dict[str, int], word_hashes: Sequence[int]) -> None:
        self._lowered = np.array([ids.setdefault(_lowered(key), len(ids)) for key in list(ids)])
        words = list(map(shown_word, ids))
        rows = {own: row for row, own in enumerate(word_hashes, FEATURE_ROWS + 1)}
        own_rows = [rows.get(word_hash(word), FEATURE_ROWS) for word in words]
        self._features = np.column_stack([list(map(word_features, ids)), own_rows])
        general = [piece for piece in vectors.word_vectors().pieces if re.fullmatch("[a-z]{3,}", piece)]
        self._pieces = vectors.word_vectors().encode([*words, *general])
        self._is_open = np.array([word.isalpha() and english.zipf(word) < _COMMON_ZIPF for word in words])
        self._neighbours = _nearest_neighbours(words, general, self._pieces[:, : vectors.WIDTH])

    def inputs(self, examples: Sequence[Example], coin: np.random.Generator | None = None) -> Inputs:
        """With a `coin`, the texts and words are changed at random."""
        ids = [self._lowered[own.ids] if coin and coin.random() < LOWERED else own.ids for own in examples]
        gaps = [_with_lost_lines(own.gaps, coin.random()) if coin else own.gaps for own in examples]
        distinct, words = np.unique(np.concatenate(ids), return_inverse=True)
        shown, features = distinct.copy(), self._features[distinct]
        toss = (
            np.where(self._is_open[distinct], coin.random(len(distinct)), 1) if coin else np.ones(len(shown))
        )
        features[toss < NO_ROW + SWAPPED + NO_VECTOR, -1] = FEATURE_ROWS
        if coin:
            swapped = toss < SWAPPED
            shown[swapped] = self._neighbours[
                distinct[swapped], coin.integers(_NEIGHBOURS, size=swapped.sum())
            ]
        pieces = self._pieces[shown]
        pieces[(toss >= SWAPPED) & (toss < SWAPPED + NO_VECTOR)] = 0
        tensors = torch.from_numpy(pieces) / UNIT, torch.from_numpy(features), torch.from_numpy(words)
        return Inputs(*tensors, Layout(np.concatenate(gaps)))


def examples_of(
    texts: Sequence[Text], logits: Mapping[str, NDArray[np.float16]], tags: Mapping[str, NDArray[np.int8]]
) -> tuple[list[Example], dict[str, int]]:
    """With the id of each word's key."""
    batch, ids = tokenize_batch([text.text for text in texts]), {}
    rows = np.array([ids.setdefault(key, len(ids)) for key in word_keys(batch)])
    examples = []
    for listing, text in enumerate(texts):
        own = slice(batch.rows(listing).start, batch.rows(listing).stop)
        tagged = tags[text.text].astype(np.int64) if text.text in tags else np.full(len(rows[own]), NO_TAG)
        examples.append(Example(text, rows[own], batch.gaps[own], _targets(text, logits[text.text]), tagged))
    return examples, ids


def commonest_words(examples: Sequence[Example], ids: Mapping[str, int]) -> list[int]:
    """Their hashes, by the texts that have them."""
    texts = np.bincount(np.concatenate([np.unique(example.ids) for example in examples]), minlength=len(ids))
    counts: Counter[int] = Counter()
    for key, count in zip(ids, texts.tolist(), strict=True):
        counts[word_hash(shown_word(key))] += count
    return sorted(own for own, _ in counts.most_common(WORDS))


def batches(examples: Sequence[Example], seed: int) -> Iterator[list[Example]]:
    batch, size = [], 0
    for example in random.Random(seed).sample(examples, len(examples)):
        batch.append(example)
        if (size := size + len(example.ids)) >= BATCH_TOKENS:
            yield batch
            batch, size = [], 0


def _targets(text: Text, logits: NDArray[np.float16]) -> NDArray[np.float16]:
    targets, weight = np.empty_like(logits), LABEL_SHARE if "id" in text.row else WRITTEN_SHARE
    for task in TASKS:
        odds = np.exp(logits[:, COLUMNS[task]].astype(np.float32))
        shares = odds / odds.sum(axis=1, keepdims=True)
        if task in text.labels:
            shares *= 1 - weight
            shares[np.arange(len(shares)), text.labels[task]] += weight
        targets[:, COLUMNS[task]] = shares
    return targets


def _lowered(key: str) -> str:
    return key if "\t" in key else key.lower()


def _with_lost_lines(gaps: NDArray[np.uint8], toss: float) -> NDArray[np.uint8]:
    if toss >= WIDE_LINES + NO_LINES:
        return gaps
    return np.where(gaps == Gap.LINE, np.uint8(Gap.SPACE if toss < NO_LINES else Gap.WIDE), gaps)


def _nearest_neighbours(
    words: Sequence[str], general: Sequence[str], means: NDArray[np.int8]
) -> NDArray[np.int64]:
    """For each word that has a vector of its own, the rows of the nearest general words that end alike."""
    neighbours = np.arange(len(words))[:, None].repeat(_NEIGHBOURS, axis=1)
    is_whole, table = vectors.word_vectors().is_whole, torch.from_numpy(means)
    for ending in _ENDINGS:
        rivals = torch.tensor(
            [row for row, word in enumerate(general, len(words)) if _ending(word) == ending]
        )
        own = [row for row, word in enumerate(words) if is_whole(word) and _ending(word) == ending]
        directions = functional.normalize(table[rivals].float()).T
        for rows in torch.tensor(own, dtype=torch.long).split(2048):
            neighbours[rows.numpy()] = rivals[
                (table[rows].float() @ directions).topk(_NEIGHBOURS).indices
            ].numpy()
    return neighbours


def _ending(word: str) -> str:
    return "" if word.endswith("ss") else next(ending for ending in _ENDINGS if word.endswith(ending))
