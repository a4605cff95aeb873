"""Learns how a domain's words combine, from its counted noun phrases."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from aspectmodels.aspects.cpmi import cpmi
from aspectmodels.aspects.model import Grammar
from aspectmodels.aspects.phrases import AFTER_A, AFTER_THIS, CountedPhrase
from aspectmodels.text.chunking import letters
from aspectmodels.text.retagging import Role

MIN_USES = 4


def learn_grammar(phrases: Sequence[CountedPhrase], word_uses: Mapping[str, int]) -> Grammar:
    heads: Counter[str] = Counter()
    modifiers: Counter[str] = Counter()
    finals: Counter[tuple[str, str]] = Counter()
    inner: Counter[tuple[str, str]] = Counter()
    followers: dict[tuple[str, str], set[str]] = defaultdict(set)
    counted: Counter[str] = Counter()
    pair_kinds: dict[tuple[str, str], str] = {}
    disagreeing: Counter[str] = Counter()
    for phrase in phrases:
        words, kinds, uses = phrase.words, letters(phrase.tags), phrase.uses
        heads[words[-1]] += uses
        if len(words) == 1:
            continue
        for word in words[:-1]:
            modifiers[word] += uses
        finals[words[-2], words[-1]] += uses
        if kinds[-2:] in ("NS", "PS") and phrase.left in (AFTER_A, AFTER_THIS):
            disagreeing[words[-1]] += uses
        for at, pair in enumerate(pairwise(words[:-1])):
            if kinds[at] in "JNVGP" and kinds[at + 1] in "JNVGP":
                inner[pair] += uses
                pair_kinds[pair] = kinds[at : at + 2]
                followers[pair].add(words[-1])
        if (
            kinds[-1] == "N"
            and (at := kinds.replace("-", "J").find("C")) >= 0
            and words[at] not in ("1", "one")
        ):
            noun = len(kinds) - len(kinds[at + 1 :].lstrip("J-"))
            if noun < len(words) - 1 and kinds[noun] in "NS":
                counted[words[noun]] += uses
    size = heads.total() + modifiers.total()
    return Grammar(
        _roles(heads, modifiers, word_uses),
        frozenset(
            " ".join(pair)
            for pair, uses in inner.items()
            if _is_bond(pair, uses, finals, len(followers[pair]), pair_kinds[pair], modifiers, word_uses)
        ),
        frozenset(
            f"{word} {head}"
            for (word, head), uses in finals.items()
            if uses >= MIN_USES
            and uses >= 0.3 * modifiers[word]
            and modifiers[word] >= 0.6 * word_uses.get(word, 0)
            and cpmi(uses, modifiers[word], heads[head], size) > 0.5
        ),
        frozenset(word for word, uses in counted.items() if uses >= 2 and uses >= 0.3 * modifiers[word]),
        frozenset(word for word, uses in disagreeing.items() if uses >= max(2, 0.1 * heads[word])),
    )


def _roles(heads: Counter[str], modifiers: Counter[str], word_uses: Mapping[str, int]) -> dict[str, Role]:
    roles = {}
    for word in sorted(heads.keys() | modifiers.keys()):
        uses = max(word_uses.get(word, 0), heads[word] + modifiers[word])
        if uses >= MIN_USES:
            roles[word] = Role(100 * heads[word] // uses, 100 * modifiers[word] // uses)
    return roles


def _is_bond(
    pair: tuple[str, str],
    uses: int,
    finals: Counter[tuple[str, str]],
    heads_modified: int,
    kinds: str,
    modifiers: Counter[str],
    word_uses: Mapping[str, int],
) -> bool:
    """Two modifiers are one if the corpus hyphenates them, or if the first seldom goes without the second."""
    first, second = pair
    if word_uses.get(f"{first}-{second}", 0) >= max(1, 0.05 * uses):
        return True
    together = uses + finals[pair]
    if together < 3:
        return False
    forward = together / modifiers[first]
    backward = uses / modifiers[second]
    if kinds[0] in "JV" and (kinds[1] in "JV" or (not finals[pair] and backward < 0.8)):
        return forward >= 0.8 and together >= 10 and heads_modified > 1
    return (heads_modified > 1 or finals[pair] > 0) and (
        forward >= 0.5 or (backward >= 0.5 and forward >= 0.1)
    )
