"""Minimal generators: Melo Mora and Toussaint, ICFCA 2015, sections 3.1 and 3.2.

A minimal generator is a smallest part of an intent that has the same extent. Those of a hypothesis
that no example of the other class contains are its jumping emerging patterns.
"""

from collections.abc import Sequence

from aspectmodels.fca.context import FormalContext

MAX_TRIALS = 20_000


def minimal_generators(context: FormalContext, intent: Sequence[str], limit: int) -> list[tuple[str, ...]]:
    """Up to `limit` of them, shortest first. A long intent has very many, so the search is bounded too."""
    names = sorted(intent)
    target = context.extent(names)
    if context.extent(()) == target:
        return [()]
    found: list[tuple[str, ...]] = []
    level: list[tuple[tuple[str, ...], int, int]] = [((), 0, context.extent(()))]
    trials = 0
    while level:
        deeper = []
        for chosen, following, extent in level:
            for position in range(following, len(names)):
                trials += 1
                if len(found) == limit or trials > MAX_TRIALS:
                    return found
                narrowed = extent & context.extent([names[position]])
                grown = (*chosen, names[position])
                if narrowed == extent or any(set(generator) <= set(grown) for generator in found):
                    continue
                if narrowed == target:
                    found.append(grown)
                else:
                    deeper.append((grown, position + 1, narrowed))
        level = deeper
    return found
