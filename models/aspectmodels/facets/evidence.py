"""What a domain's facets say of each token, as an input of the second stage. The weights depend on it."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np

from aspectmodels.facets.model import FacetStatistics
from aspectmodels.network.encoder import UNIT, ZERO, States, as_states
from aspectmodels.network.heads import NAMES

# For each name: the share of the word's listings in which it has that name, and the share of all listings.
# One empty column makes all the second stage's a multiple of four, which ONNX Runtime's fastest kernels need.
WIDTH = 2 * len(NAMES) + 1
_COLUMNS = {name: column for column, name in enumerate(NAMES)}


class FacetFeatures:
    def __init__(self, statistics: FacetStatistics, uses: Mapping[str, Sequence[int]]) -> None:
        """`uses` has each word's listings, as the aspects' evidence does."""
        shares = np.array([statistics.labels.get(name, 0) / (statistics.listings + 20) for name in NAMES])
        self._blank = as_states(np.pad(2 * np.sqrt(shares), (len(NAMES), 1)))
        # A word's column stands above its byte.
        self._words = {
            word: _COLUMNS[label] << 8 | ZERO + 3 * UNIT * listings // (max(listings, sum(uses[word])) + 2)
            for word, (label, listings) in statistics.words.items()
            if word in uses
        }

    def of(self, words: Sequence[str]) -> States:
        found: States = np.tile(self._blank, (len(words), 1))
        cells = np.fromiter(map(self._words.get, words, repeat(ZERO)), np.intp, len(words))
        found[np.arange(len(words)), cells >> 8] = cells & 255
        return found
