"""The cPMI-optimal parenthesization of a noun phrase (Gunes et al. 2016, Algorithm 1).

A level is valid if it has two elements or more, and either ends with a cluster head or holds
none. The published search is exponential; this is dynamic programming over spans.
"""

from collections.abc import Container
from functools import cache

from aspectmodels.aspects.cpmi import Association, Words

# A level lists its elements; an element is a word's index or a level.
Level = tuple["int | Level", ...]
_Best = tuple[float, Level]
_IMPOSSIBLE: _Best = (float("-inf"), ())


def parenthesize(words: Words, heads: Container[str], association: Association) -> _Best:
    """The best valid parenthesization and its cPMI. The last word must be a cluster head."""
    is_head = [word in heads for word in words]

    def element(start: int, end: int) -> tuple[float, "int | Level"]:
        return (0.0, start) if end - start == 1 else level(start, end)

    @cache
    def level(start: int, end: int) -> _Best:
        options = [before_head(start, end - 1, end - 1)] if is_head[end - 1] else []
        options = [(score, (*elements, end - 1)) for score, elements in options]
        options += [headless(start, split, end) for split in range(start + 1, end)]
        return max(options, key=_score)

    @cache
    def before_head(start: int, end: int, head: int) -> _Best:
        """Elements over [start, end), each linked to the first head after it; `head` follows them."""
        if start == end:
            return 0.0, ()
        options = []
        for split in range(end - 1, start - 1, -1):
            inner, last = element(split, end)
            score, elements = before_head(start, split, split if last == split and is_head[split] else head)
            options.append(
                (score + inner + association.with_head(words[split:end], words[head]), (*elements, last))
            )
        return max(options, key=_score)

    @cache
    def headless(start: int, split: int, end: int) -> _Best:
        """Elements over [start, end), none a head and each linked to the next; the last opens at `split`."""
        if end - split == 1 and is_head[split]:
            return _IMPOSSIBLE
        inner, last = element(split, end)
        if split == start:
            return inner, (last,)
        options = []
        for previous in range(split - 1, start - 1, -1):
            score, elements = headless(start, previous, split)
            link = association.adjacent(words[previous:split], words[split:end])
            options.append((score + inner + link, (*elements, last)))
        return max(options, key=_score)

    score, elements = before_head(0, len(words) - 1, len(words) - 1)
    return score, (*elements, len(words) - 1)


def _score(option: _Best) -> float:
    return option[0]
