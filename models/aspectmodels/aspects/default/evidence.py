"""What a domain's model says of each token, as the input of the second reading. The weights depend on it."""

import re
from functools import lru_cache, partial
from itertools import pairwise, repeat

import numpy as np

from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.default.patterns import cluster_of
from aspectmodels.aspects.model import AspectModel, Evidence
from aspectmodels.aspects.paper.clustering import ABSTRACTED
from aspectmodels.aspects.paper.matching import Matcher
from aspectmodels.aspects.tree import Tree
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.reading.network import Matrix

# The columns: for the domain, the word, its pair with the word before, and the pattern that covers it.
DOMAIN, WORD, PAIR, PATTERN = slice(0, 2), slice(2, 10), slice(10, 15), slice(15, 21)
EVALUATIVE, WIDTH = DOMAIN.stop - 1, PATTERN.stop
_BARE, _HEAD, _OPENS, _CONTINUES, _JOINT, _NESTED = range(PATTERN.start, PATTERN.stop)

# Patterns are matched within runs of modifiers (m) and nouns (n). A list of nouns is several runs.
_LETTERS = {"NN": "n", "NNP": "n", ",": ",", "CC": ","}
_LETTERS |= dict.fromkeys(("X", "VB", "DT", "IN", "PRICE", "ADD"), "x")
_RUN = re.compile(r"(?:m,{0,2}|n){0,24}n")
_ABSTRACTED = {tag: tag for tag in ABSTRACTED}
_CACHED_RUNS = 20_000


class Witness:
    def __init__(self, model: AspectModel) -> None:
        evidence = model.evidence or Evidence()
        size = sum(map(sum, evidence.words.values()))
        self._domain = np.log10(size + 1) / 3, 2 * model.evaluative * bool(size)
        self._word_rows = {word: row for row, word in enumerate(evidence.words, 1)}
        self._words = _word_table(evidence, size)
        self._pair_rows = {tuple(pair.split("\t")): row for row, pair in enumerate(evidence.pairs, 1)}
        self._pairs = _pair_table(evidence)
        # The first release's patterns only described its trees.
        self.patterns = model.patterns if model.evidence else ()
        matcher = Matcher(self.patterns, cluster_of(model.heads))
        self._matched = lru_cache(_CACHED_RUNS)(partial(_match, matcher))

    def evidence(self, words: Words, tags: Words) -> Matrix:
        found = np.zeros((len(words), WIDTH), np.float32)
        found[:, DOMAIN] = self._domain
        found[:, WORD] = self._words[list(map(self._word_rows.get, words, repeat(0)))]
        pairs = pairwise(map(_ABSTRACTED.get, tags, words))
        found[1:, PAIR] = self._pairs[list(map(self._pair_rows.get, pairs, repeat(0)))]
        cells = found.reshape(-1)
        for run in _RUN.finditer("".join(map(_LETTERS.get, tags, repeat("m")))) if self.patterns else ():
            start, end = run.span()
            for row, column, score in self._matched(words[start:end], tags[start:end]):
                cells[(start + row) * WIDTH + column] = score
        return found


def _match(matcher: Matcher, words: Words, tags: Words) -> list[tuple[int, int, float]]:
    """The row, column and value of each cell that the matches fill."""
    cells = []
    for match in matcher.find(words, tags, list(map(singular, words))):
        columns = dict.fromkeys(range(match.first, match.last), _JOINT) | _columns(match.tree())
        columns[match.last] = _HEAD if match.first < match.last else _BARE
        cells += [(row, column, 2 * match.scored.score) for row, column in columns.items()]
    return cells


def _columns(tree: Tree) -> dict[int, int]:
    columns: dict[int, int] = {}
    for part in tree.modifiers:
        columns |= dict.fromkeys(range(part.first, part.last + 1), _NESTED if part.is_aspect else _CONTINUES)
        if not part.is_aspect:
            columns[part.first] = _OPENS
    return columns


def _word_table(evidence: Evidence, size: int) -> Matrix:
    """Row 0 is for a word that the domain lacks."""
    uses = np.array(list(evidence.words.values()), np.float64).reshape(-1, 4)
    general = np.array([english.zipf(word) for word in evidence.words])
    total, (head, _, noun, _) = uses.sum(axis=1), uses.T
    # How many times commoner the word is here than in general English.
    keyness = np.log10((total + 1) / (2 * size * 10 ** (np.maximum(general, 2.5) - 9) + 1))
    share = np.log10(1 + 1000 * head / (size + 1000))
    shares = 2 * uses / (total + 2)[:, None]
    return _table(np.log10(total), keyness, share, np.log10((head + 1) / (noun + 1)), *shares.T)


def _pair_table(evidence: Evidence) -> Matrix:
    together, joined, ending, cpmi = np.array(list(evidence.pairs.values()), np.float64).reshape(-1, 4).T
    shares = (2 * part / (together + 2) for part in (joined, ending, together - joined - ending))
    return _table(np.log10(together + 1), cpmi / 200, *shares)


def _table(*columns: object) -> Matrix:
    return np.pad(np.array(columns, np.float32).T, ((1, 0), (0, 0)))
