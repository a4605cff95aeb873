"""A model as people read it: ranked heads, and what changed between two models."""

from collections import defaultdict

from msgspec import Struct

from aspectmodels.aspects.model import ModifierCount, ValueCount, probability
from aspectmodels.aspects.tally import SHOWN
from aspectmodels.model import DomainModel


class PatternCount(Struct, frozen=True):
    text: str
    count: int
    score: float
    nu: float | None


class HeadEntry(Struct, frozen=True):
    """`count` includes the variants' phrases. Modifiers, values and patterns are the most common ones."""

    label: str
    lemma: str
    count: int
    score: float
    variants: tuple[str, ...]
    modifiers: tuple[ModifierCount, ...]
    values: tuple[ValueCount, ...]
    patterns: tuple[PatternCount, ...]


class ModelDiff(Struct, frozen=True):
    """Labels of heads and texts of patterns, the most common first."""

    heads_gained: tuple[str, ...]
    heads_lost: tuple[str, ...]
    patterns_gained: tuple[str, ...]
    patterns_lost: tuple[str, ...]


def vocabulary(model: DomainModel) -> list[HeadEntry]:
    """The heads that are more likely features than not, the most common first."""
    heads = model.aspects.heads
    variants: dict[str, list[str]] = defaultdict(list)
    for lemma, head in heads.items():
        if usual := head.variant_of or head.counted_as:
            variants[usual].append(lemma)
    patterns: dict[str, list[PatternCount]] = defaultdict(list)
    for scored in sorted(model.aspects.patterns, key=lambda scored: -scored.count):
        if len(listed := patterns[scored.pattern.head]) < SHOWN:
            listed.append(PatternCount(str(scored.pattern), scored.count, scored.score, scored.nu))
    entries = [
        HeadEntry(
            lemma.upper(),
            lemma,
            head.count
            + sum(heads[variant].count for variant in variants[lemma] if heads[variant].variant_of),
            probability(head.odds),
            tuple(variants[lemma]),
            head.modifiers,
            head.values,
            tuple(patterns[lemma]),
        )
        for lemma, head in heads.items()
        if head.odds > 0 and not head.variant_of
    ]
    return sorted(entries, key=lambda entry: (-entry.count, entry.lemma))


def diff(old: DomainModel, new: DomainModel) -> ModelDiff:
    heads = [[entry.label for entry in vocabulary(model)] for model in (old, new)]
    patterns = [
        [str(scored.pattern) for scored in sorted(model.aspects.patterns, key=lambda scored: -scored.count)]
        for model in (old, new)
    ]
    return ModelDiff(_only(*heads[::-1]), _only(*heads), _only(*patterns[::-1]), _only(*patterns))


def _only(kept: list[str], others: list[str]) -> tuple[str, ...]:
    known = set(others)
    return tuple(item for item in dict.fromkeys(kept) if item not in known)
