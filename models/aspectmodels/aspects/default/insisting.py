"""Overrides that add: the user's words are aspects, whatever the reader thinks."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from aspectmodels.aspects.cpmi import Words
from aspectmodels.core.overrides import Overrides
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.reading.roles import Role


class Insistence:
    def __init__(self, overrides: Overrides) -> None:
        self._overrides = overrides

    @cached_property
    def _before(self) -> dict[str, list[list[str]]]:
        """For each added head, the words that must stand before it, the most first."""
        before: dict[str, list[list[str]]] = {}
        for phrase in sorted(self._overrides.in_lemmas(singular).add, key=len, reverse=True):
            *words, head = phrase.split(" ")
            before.setdefault(head, []).append(words)
        return before

    def apply(self, words: Words, tags: Words, chances: NDArray[np.float64]) -> None:
        """A word that modifies another head stays its modifier, and a verb stays a verb."""
        for at, word in enumerate(words if self._before else ()):
            for before in self._before.get(singular(word), ()):
                modifies = chances[at, Role.JOINT :].sum() > 0.5
                if list(words[at - len(before) : at]) != before or modifies:
                    continue
                if before or tags[at] != "VB":
                    roles = [Role.QUALIFIER, *[Role.MORE] * len(before)][: len(before)]
                    chances[at - len(before) : at + 1] = np.eye(len(Role))[[*roles, Role.HEAD]]
                    break
