"""Close-by-One: Kuznetsov's enumeration of formal concepts, each reached once by a canonicity test.

Concepts come largest extent first, so a search that is cut short has found all above some support.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count

from aspectmodels.fca.context import FormalContext

Concept = tuple[list[int], int]
"""An extent, as object numbers, and an intent, as a bitset."""


class Budget:
    """Steps left. Steps are counted, not seconds, so that every machine stops at the same place."""

    def __init__(self, steps: float = float("inf")) -> None:
        self.steps = steps

    @property
    def spent(self) -> bool:
        return self.steps < 0


def close_by_one(
    context: FormalContext,
    budget: Budget,
    *,
    min_support: int = 1,
    descend: Callable[[int], bool] = lambda intent: True,
) -> Iterator[Concept]:
    """The concepts of at least `min_support` objects, looking below only intents that `descend` accepts."""
    if len(context.rows) < min_support:
        return
    arrival = count()
    # Each entry: minus its support, a tie-break, its extent, the attribute added, the parent's intent.
    queue = [(0, next(arrival), list(range(len(context.rows))), len(context.attributes), 0)]
    while queue and not budget.spent:
        _, _, extent, added, parent = heappop(queue)
        intent = context.intent(extent)
        # Operations on a bitset take longer the wider it is.
        budget.steps -= (8 + len(extent)) * (1 + len(context.attributes) // 4096)
        if (intent ^ parent) >> added > 1:
            continue
        yield extent, intent
        if len(extent) == min_support or not descend(intent):
            continue
        holders = defaultdict(list)
        for number in extent:
            for attribute in context.rows[number]:
                if attribute >= added:
                    break
                holders[attribute].append(number)
        for attribute, objects in holders.items():
            budget.steps -= len(objects)
            if min_support <= len(objects) < len(extent):
                heappush(queue, (-len(objects), next(arrival), objects, attribute, intent))


def concepts(context: FormalContext) -> Iterator[Concept]:
    """The whole lattice."""
    yield from close_by_one(context, Budget())
    if not context.extent(context.attributes):
        yield [], context.intent(())
