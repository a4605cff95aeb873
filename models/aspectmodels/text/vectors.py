"""Word vectors: the input embeddings of all-MiniLM-L6-v2, as `pipelines.py` leaves them in the cache."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aspectmodels.core.cache import cache_dir
from aspectmodels.core.errors import AspectError

FOLDER = "all-MiniLM-L6-v2-vectors"
PIECES, TABLE = "vocab.txt", "vectors.npy"
WIDTH = 384

_PART = re.compile(r"[^\W_]+|\S")
_LONGEST_PIECE, _MOST_PIECES = 20, 200
_CACHED_VECTORS = 4_000


class WordVectors:
    def __init__(self, folder: Path) -> None:
        self.pieces = (folder / PIECES).read_text(encoding="utf-8").split("\n")
        self._rows = {piece: row for row, piece in enumerate(self.pieces)}
        self._table: NDArray[np.int8] = np.load(folder / TABLE)
        self._measured = lru_cache(_CACHED_VECTORS)(self._measure)

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        """The mean of a lower-case word's pieces, in whole numbers."""
        rows = self._pieces_of(word)
        total = np.add.reduce(self._table.take(rows, axis=0), dtype=np.int32)
        mean: NDArray[np.float32] = np.rint(total / len(rows)).astype(np.float32)
        return mean

    def encode(self, words: Sequence[str]) -> NDArray[np.int8]:
        """A row for each lower-case word: the mean of its pieces, its first piece and its last."""
        pieces = list(map(self._pieces_of, words))
        sizes = np.fromiter(map(len, pieces), np.int16, len(pieces))
        ends = sizes.cumsum()
        vectors = self._table.take(list(chain.from_iterable(pieces)), axis=0)
        firsts, totals = vectors[ends - sizes], vectors[ends - sizes].astype(np.int16)
        for place in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > place)
            totals[longer] += vectors[(ends - sizes)[longer] + place]
        means = np.rint(totals / sizes[:, None].astype(np.float32)).astype(np.int8)
        return np.hstack([means, firsts, vectors[ends - 1]])

    def is_whole(self, word: str) -> bool:
        """Whether the word has a vector of its own. One of pieces says more of spelling than sense."""
        return word in self._rows

    def similarity(self, first: str, second: str) -> float:
        (one, square), (other, other_square) = self._measured(first), self._measured(second)
        return float(one.dot(other)) / math.sqrt(max(1.0, square * other_square))

    def _measure(self, word: str) -> tuple[NDArray[np.float32], float]:
        vector = self[word]
        return vector, float(vector.dot(vector))

    def _pieces_of(self, word: str) -> list[int]:
        """The last part of a compound says most of its kind, and comes twice."""
        if not word.isascii():
            word = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        if word.isalnum():
            return self._split(word)[:_MOST_PIECES]
        parts = [self._split(part) for part in _PART.findall(word) if part != "-"] or [self._split("-")]
        return [row for part in (*parts, parts[-1]) for row in part][:_MOST_PIECES]

    def _split(self, part: str) -> list[int]:
        """WordPiece: the longest known piece each time."""
        rows, start = [], 0
        while start < len(part):
            lead = "##" if start else ""
            for end in range(min(len(part), start + _LONGEST_PIECE), start, -1):
                if (row := self._rows.get(lead + part[start:end])) is not None:
                    break
            else:
                return [self._rows["[UNK]"]]
            rows.append(row)
            start = end
        return rows


@cache
def word_vectors() -> WordVectors:
    folder = cache_dir() / FOLDER
    try:
        return WordVectors(folder)
    except (OSError, ValueError, EOFError) as error:
        raise AspectError(
            f"The word vectors in {folder} cannot be read ({error}). "
            "Delete that folder if it is there, and start again to have them fetched."
        ) from error
