"""The cPMI-optimal parenthesization of a noun phrase (Gunes et al. 2016, Algorithm 1).

A level is valid if it has two elements or more, and either ends with a cluster head or holds
none. The published search is exponential; this is dynamic programming over spans.
"""

from collections.abc import Container

from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.paper.association import Association

# A level lists its elements; an element is a word's index or a level.
Level = tuple["int | Level", ...]
_Best = tuple[float, Level]
_IMPOSSIBLE: _Best = (float("-inf"), ())


def parenthesize(words: Words, heads: Container[str], association: Association) -> _Best:
    """The best valid parenthesization and its cPMI. The last word must be a cluster head."""
    last = len(words) - 1
    score, elements = _Spans(words, heads, association).before_head(0, last, last)
    return score, (*elements, last)


class _Spans:
    """One phrase's best readings. Cached closures would do, but as cycles they would outlive the call."""

    def __init__(self, words: Words, heads: Container[str], association: Association) -> None:
        self._words, self._association = words, association
        self._is_head = [word in heads for word in words]
        self._levels: dict[tuple[int, int], _Best] = {}
        self._before_heads: dict[tuple[int, int, int], _Best] = {}
        self._headless_runs: dict[tuple[int, int, int], _Best] = {}

    def before_head(self, start: int, end: int, head: int) -> _Best:
        """Elements over [start, end), each linked to the first head after it; `head` follows them."""
        if start == end:
            return 0.0, ()
        if (key := (start, end, head)) not in self._before_heads:
            options = []
            for split in range(end - 1, start - 1, -1):
                inner, last = self._element(split, end)
                next_head = split if last == split and self._is_head[split] else head
                score, elements = self.before_head(start, split, next_head)
                link = self._association.with_head(self._words[split:end], self._words[head])
                options.append((score + inner + link, (*elements, last)))
            self._before_heads[key] = max(options, key=_score)
        return self._before_heads[key]

    def _element(self, start: int, end: int) -> tuple[float, "int | Level"]:
        return (0.0, start) if end - start == 1 else self._level(start, end)

    def _level(self, start: int, end: int) -> _Best:
        if (key := (start, end)) not in self._levels:
            options = [self.before_head(start, end - 1, end - 1)] if self._is_head[end - 1] else []
            options = [(score, (*elements, end - 1)) for score, elements in options]
            options += [self._headless(start, split, end) for split in range(start + 1, end)]
            self._levels[key] = max(options, key=_score)
        return self._levels[key]

    def _headless(self, start: int, split: int, end: int) -> _Best:
        """Elements over [start, end), none a head and each linked to the next; the last opens at `split`."""
        if end - split == 1 and self._is_head[split]:
            return _IMPOSSIBLE
        inner, last = self._element(split, end)
        if split == start:
            return inner, (last,)
        if (key := (start, split, end)) not in self._headless_runs:
            options = []
            for previous in range(split - 1, start - 1, -1):
                score, elements = self._headless(start, previous, split)
                link = self._association.adjacent(self._words[previous:split], self._words[split:end])
                options.append((score + inner + link, (*elements, last)))
            self._headless_runs[key] = max(options, key=_score)
        return self._headless_runs[key]


def _score(option: _Best) -> float:
    return option[0]
