"""Each word's kin in general English. Shown in its place, they teach words that no corpus has."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize

from aspectmodels.text.vectors import word_vectors

KIN = 12
_ENDINGS = ("s", "ed", "ing", "ly", "er", "")


def nearest_words(words: Sequence[str], vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The vectors of general words and, for each word, the rows of the nearest that end alike; or -1."""
    general = [piece for piece in word_vectors().pieces if re.fullmatch("[a-z]{3,}", piece)]
    table = torch.tensor(np.array([word_vectors()[word] for word in general]))
    kin = torch.full((len(words), KIN), -1)
    for ending in _ENDINGS:
        rivals = torch.tensor([row for row, word in enumerate(general) if _ending(word) == ending])
        own = [row for row, word in enumerate(words) if word.isalpha() and _ending(word) == ending]
        directions = normalize(table[rivals]).T
        for rows in torch.tensor(own, dtype=torch.long).split(2048):
            kin[rows] = rivals[(vectors[rows] @ directions).topk(KIN).indices]
    return table, kin


def _ending(word: str) -> str:
    return "" if word.endswith("ss") else next(ending for ending in _ENDINGS if word.endswith(ending))
