"""Applies the span model. Its weights are whole numbers, so no sum depends on the batch or the machine."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from aspectmodels.facets.spans.pieces import BREAK, REACH, Pieces, form_traits
from aspectmodels.text import vectors

# A piece has a score as the beginning of each question's answer, inside it, and as its end.
ROLES = 3
VECTOR_REACH = 1
UNIT = 100
NEVER = -1e6
LEAST_CHANCE = 0.02

_CACHED_FORMS = 30_000
_Float = TypeVar("_Float", np.float32, np.float64)

# For each question, the number of the trait that some spans have, by their first and last piece.
Hints = Mapping[str, Mapping[tuple[int, int], int]]


class SpanWeights(Struct, frozen=True):
    """Matrices of 16-bit hundredths. The first row of `lengths` scores no answer."""

    names: tuple[str, ...]
    traits: tuple[str, ...]
    rows: bytes
    vectors: bytes
    lengths: bytes
    hints: bytes = b""
    closed: bool = False


class Choice(NamedTuple):
    first: int
    last: int
    chance: float


def packed(matrix: NDArray[np.float64]) -> bytes:
    return matrix.round().clip(-30_000, 30_000).astype("<i2").tobytes()


def _unpacked(data: bytes, width: int) -> NDArray[np.float32]:
    return np.frombuffer(data, "<i2").reshape(-1, width).astype(np.float32)


def vectors_of(forms: Sequence[str]) -> NDArray[np.float64]:
    """Whole numbers, of length UNIT."""
    return np.array([_vector(form.lower()) for form in forms], np.float64)


@lru_cache(maxsize=_CACHED_FORMS)
def _vector(word: str) -> NDArray[np.int8]:
    vector = vectors.word_vectors()[word].astype(np.float64) * (word != BREAK)
    scaled: NDArray[np.int8] = (
        (vector * UNIT / max(1.0, float(vector @ vector) ** 0.5)).round().astype(np.int8)
    )
    return scaled


def span_scores(
    roles: NDArray[_Float], breaks: NDArray[np.bool_], lengths: NDArray[_Float]
) -> NDArray[_Float]:
    """By length, first piece and question."""
    width = roles.shape[1] // ROLES
    begin: NDArray[_Float] = roles[:, :width].copy()
    inside, end = roles[:, width : 2 * width].copy(), roles[:, 2 * width :]
    inside[breaks] = NEVER
    scores = np.empty((len(lengths), *begin.shape), roles.dtype)
    for length, own in enumerate(lengths):
        rows = max(len(begin) - length, 0)
        begin[:rows] += inside[length:]
        np.add(begin[:rows], end[length:], out=scores[length, :rows])
        scores[length, rows:] = NEVER
        scores[length] += own
    return scores


class SpanScorer:
    def __init__(self, weights: SpanWeights) -> None:
        self.names, self._closed = weights.names, weights.closed
        count = len(weights.names)
        self._numbers = {trait: number for number, trait in enumerate(weights.traits, 1)}
        self._rows = np.pad(_unpacked(weights.rows, ROLES * count), ((1, 0), (0, 0)))
        self._vectors = _unpacked(weights.vectors, ROLES * count).reshape(-1, vectors.WIDTH, ROLES * count)
        self._lengths, self._hints = _unpacked(weights.lengths, count), _unpacked(weights.hints, count)
        self._forms: dict[str, bytes] = {}

    def choose(self, texts: Sequence[Pieces], hints: Sequence[Hints] = ()) -> list[dict[str, list[Choice]]]:
        """For each text and question, the spans that have any real chance, the likeliest first."""
        sizes = [len(pieces.forms) for pieces in texts]
        firsts = list(accumulate(sizes, initial=0))[:-1]
        forms = list(chain.from_iterable(pieces.forms for pieces in texts))
        scores = span_scores(
            self._roles(forms, texts), np.array([f == BREAK for f in forms]), self._lengths[1:]
        )
        self._add_hints(scores, hints, firsts)
        scores -= self._lengths[0]
        # Only the few spans that can matter are worth an exponential.
        best = np.maximum(np.maximum.reduceat(scores.max(axis=0), firsts), 0)
        scores -= np.repeat(best, sizes, axis=0)
        cells = np.flatnonzero(scores > -8 * UNIT)
        lengths, rows, columns = np.unravel_index(cells, scores.shape)
        owners = np.searchsorted(firsts, rows, side="right") - 1
        odds, total = (
            np.exp(scores.ravel()[cells].astype(np.float64) / UNIT),
            np.exp(-best.astype(np.float64) / UNIT),
        )
        np.add.at(total, (owners, columns), odds)
        chances = (odds / total[owners, columns]).round(4)
        order = np.flatnonzero(chances >= LEAST_CHANCE)
        order = order[np.argsort(-chances[order], kind="stable")]
        found: list[dict[str, list[Choice]]] = [defaultdict(list) for _ in texts]
        for owner, column, row, length, chance in zip(
            *(values[order].tolist() for values in (owners, columns, rows, lengths, chances)), strict=True
        ):
            first = row - firsts[owner]
            found[owner][self.names[column]].append(Choice(first, first + length, chance))
        return found

    def _add_hints(self, scores: NDArray[np.float32], hints: Sequence[Hints], firsts: Sequence[int]) -> None:
        cells = [
            (last - first, offset + first, column, hint)
            for own, offset in zip(hints, firsts, strict=False)
            for column, name in enumerate(self.names)
            for (first, last), hint in own.get(name, {}).items()
            if last - first < len(scores)
        ]
        lengths, rows, columns, numbers = np.array(cells, np.intp).reshape(-1, 4).T
        hinted = scores[lengths, rows, columns] + self._hints[numbers, columns]
        if self._closed:
            scores.fill(NEVER)
        scores[lengths, rows, columns] = hinted

    def _roles(self, forms: Sequence[str], texts: Sequence[Pieces]) -> NDArray[np.float32]:
        said = np.frombuffer(b"".join(self._said_by(forms)), np.float32).reshape(
            len(forms), 2 * REACH + 1, -1
        )
        roles = np.zeros_like(said[:, 0])
        for side in range(2 * REACH + 1):
            roles[REACH:-REACH] += said[2 * REACH - side : len(forms) - side, side]
        for slot in zip(*(pieces.context for pieces in texts), strict=True):
            numbers = map(self._numbers.get, chain.from_iterable(slot), repeat(0))
            roles += self._rows.take(np.fromiter(numbers, np.intp, len(forms)), axis=0)
        return roles

    def _said_by(self, forms: Sequence[str]) -> list[bytes]:
        """What each form adds to the pieces within REACH."""
        if len(self._forms) > _CACHED_FORMS:
            self._forms = {}
        known = self._forms
        if new := list(set(forms).difference(known)):
            sides = zip(*map(form_traits, new), strict=True)
            said = np.stack(
                [
                    self._rows[[[self._numbers.get(t, 0) for t in own] for own in side]].sum(axis=1)
                    for side in sides
                ]
            )
            near = slice(REACH - VECTOR_REACH, REACH + VECTOR_REACH + 1)
            said[near] += (vectors_of(new).astype(np.float32) @ self._vectors / UNIT).round()
            known.update((form, said[:, at].tobytes()) for at, form in enumerate(new))
        return list(map(known.__getitem__, forms))
