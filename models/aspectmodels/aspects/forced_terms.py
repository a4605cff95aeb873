"""Overrides that add: the user's words are aspects, whatever the network thinks."""

from functools import cached_property

import numpy as np

from aspectmodels.aspects.decoding import RoleOdds
from aspectmodels.core.overrides import Overrides
from aspectmodels.network.heads import Role
from aspectmodels.network.reader import Reading
from aspectmodels.text.batch import Gap
from aspectmodels.text.en.plurals import singular


class ForcedTerms:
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

    def apply(self, reading: Reading, odds: RoleOdds) -> None:
        """A word that modifies another head stays its modifier, and a verb stays a verb."""
        words, gaps = reading.batch.words, reading.batch.gaps
        for at, word in enumerate(words if self._before else ()):
            for before in self._before.get(singular(word), ()):
                first, modifies = at - len(before), odds[Role.JOINT :, at].sum() > odds[:, at].sum() / 2
                if words[first:at] != before or modifies or (gaps[first + 1 : at + 1] >= Gap.SENTENCE).any():
                    continue
                if before or reading.coarse_tags[at] != "VB":
                    roles = [Role.QUALIFIER, *[Role.MORE] * len(before)][: len(before)]
                    odds[:, first : at + 1] = np.eye(len(Role))[:, [*roles, Role.HEAD]]
                    break
