"""Where the reader, which was fitted on listings in whole, is known to misjudge: reviews and bare phrases."""

import re

import numpy as np
from numpy.typing import NDArray

from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.model import AspectModel
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.reading.roles import Role

# What the odds of an aspect are multiplied by.
_IN_REVIEWS, _IN_A_PHRASE = 6.0, 5.0
_PHRASE = re.compile(r"X DT(?: JJ| VBN| NN| NNP| CD){1,4} NN X(?: X)?")
_PHRASE_ROWS = 9


class Leaning:
    def __init__(self, model: AspectModel) -> None:
        self._odds = _IN_REVIEWS**model.evaluative
        self._reviewed = model.evidence.reviewed if model.evidence else frozenset()

    def apply(self, words: Words, tags: Words, chances: NDArray[np.float64]) -> None:
        """To one text's rows. What a review is of is no aspect of it, and a lone phrase names something."""
        is_phrase = len(tags) <= _PHRASE_ROWS and _PHRASE.fullmatch(" ".join(tags))
        if (odds := _IN_A_PHRASE if is_phrase else self._odds) != 1:
            chances[:, Role.OUTSIDE] /= odds
            chances /= chances.sum(axis=1, keepdims=True)
        if self._reviewed:
            chances[[singular(word) in self._reviewed for word in words], Role.HEAD] = 0
