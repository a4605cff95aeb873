"""Word vectors: the input embeddings of all-MiniLM-L6-v2, as `pipelines.py` leaves them in the cache."""

import math
import re
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aspectmodels.core.cache import cache_dir
from aspectmodels.core.errors import AspectError

FOLDER = "all-MiniLM-L6-v2-vectors"
PIECES, TABLE = "vocab.txt", "vectors.npy"
WIDTH = 384

_PART = re.compile(r"[^\W_]+|\S")
_LONGEST_PIECE = 20


class WordVectors:
    def __init__(self, folder: Path) -> None:
        self.pieces = (folder / PIECES).read_text(encoding="utf-8").split("\n")
        self._rows = {piece: row for row, piece in enumerate(self.pieces)}
        self._table: NDArray[np.int8] = np.load(folder / TABLE)

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        """The mean of a lower-case word's pieces, in whole numbers. Its last part says most of its kind."""
        plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        parts = [part for part in _PART.findall(plain) if part != "-"] or ["-"]
        rows = [row for part in (*parts, parts[-1]) for row in self._split(part)]
        mean: NDArray[np.float32] = (self._table[rows].sum(axis=0) / len(rows)).round().astype(np.float32)
        return mean

    def is_whole(self, word: str) -> bool:
        """Whether the word has a vector of its own. One of pieces says more of spelling than sense."""
        return word in self._rows

    def similarity(self, first: str, second: str) -> float:
        one, other = self[first], self[second]
        return float(one @ other) / math.sqrt(max(1.0, float(one @ one) * float(other @ other)))

    def _split(self, part: str) -> list[int]:
        """WordPiece: the longest known piece each time."""
        rows, start = [], 0
        while start < len(part):
            for end in range(min(len(part), start + _LONGEST_PIECE), start, -1):
                if (row := self._rows.get("##" * bool(start) + part[start:end])) is not None:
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
