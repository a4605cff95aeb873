"""Learns how a domain's words combine, from its counted noun phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from aspectmodels.aspects.cpmi import cpmi
from aspectmodels.aspects.model import Grammar
from aspectmodels.aspects.phrases import AFTER_A, AFTER_THIS, CountedPhrase
from aspectmodels.text.en.chunking import phrase_letters
from aspectmodels.text.en.retagging import Role

MIN_USES = 4
# A number before a singular head cannot count it, so it counts the noun between: "3 door car".
_COUNTED_MODIFIER = re.compile(r"C[-J]*([NS]).*N$")

Pair = tuple[str, str]


def learn_grammar(phrases: Iterable[CountedPhrase], word_uses: Mapping[str, int]) -> Grammar:
    seen = _Combinations(word_uses)
    for phrase in phrases:
        seen.add(phrase)
    counted = frozenset(filter(seen.is_counted_feature, seen.counted))
    size = sum(seen.heads.values()) + sum(seen.modifiers.values())
    return Grammar(
        seen.roles(),
        frozenset(" ".join(pair) for pair in seen.modified_heads if seen.is_bond(pair)),
        frozenset(" ".join(p) for p in seen.endings if p[0] not in counted and seen.is_name(p, size)),
        counted,
        frozenset(filter(seen.is_verb, seen.disagreeing)),
    )


class _Combinations:
    def __init__(self, word_uses: Mapping[str, int]) -> None:
        self.word_uses = word_uses
        self.heads: dict[str, int] = defaultdict(int)
        self.modifiers: dict[str, int] = defaultdict(int)
        # A head with the word before it.
        self.endings: dict[Pair, int] = defaultdict(int)
        # For two neighbouring modifiers, the heads that they stand before, and their tags' letters.
        self.modified_heads: dict[Pair, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self.kinds: dict[Pair, str] = {}
        self.counted: dict[str, int] = defaultdict(int)
        # Plural heads after "a" or "this".
        self.disagreeing: dict[str, int] = defaultdict(int)

    def add(self, phrase: CountedPhrase) -> None:
        words, uses = phrase.words, phrase.uses
        self.heads[words[-1]] += uses
        if len(words) == 1:
            return
        kinds = phrase_letters(phrase.tags)
        for word in words[:-1]:
            self.modifiers[word] += uses
        self.endings[words[-2], words[-1]] += uses
        if kinds[-2:] in ("NS", "PS") and phrase.left in (AFTER_A, AFTER_THIS):
            self.disagreeing[words[-1]] += uses
        for at, pair in enumerate(pairwise(words[:-1])):
            if kinds[at] in "JNVGP" and kinds[at + 1] in "JNVGP":
                self.modified_heads[pair][words[-1]] += uses
                self.kinds[pair] = kinds[at : at + 2]
        if (counted := _COUNTED_MODIFIER.search(kinds)) and words[counted.start()] not in ("1", "one"):
            self.counted[words[counted.start(1)]] += uses

    def roles(self) -> dict[str, Role]:
        roles = {}
        for word in sorted(self.heads.keys() | self.modifiers.keys()):
            uses = max(self.word_uses.get(word, 0), self.heads[word] + self.modifiers[word])
            if uses >= MIN_USES:
                roles[word] = Role(100 * self.heads[word] // uses, 100 * self.modifiers[word] // uses)
        return roles

    def is_counted_feature(self, word: str) -> bool:
        return self.counted[word] >= max(2, 0.2 * self.modifiers[word])

    def is_verb(self, word: str) -> bool:
        """A word that the tagger takes for a plural, as in "this flat benefits from"."""
        return self.disagreeing[word] >= max(2, 0.1 * self.heads[word])

    def is_name(self, pair: Pair, size: int) -> bool:
        """A fixed name: its first word mostly stands before this head, and seldom after "is"."""
        word, head = pair
        uses, as_modifier = self.endings[pair], self.modifiers[word]
        return (
            uses >= max(MIN_USES, 0.3 * as_modifier)
            and as_modifier >= 0.6 * self.word_uses.get(word, 0)
            and cpmi(uses, as_modifier, self.heads[head], size) > 0.5
        )

    def is_bond(self, pair: Pair) -> bool:
        """Two modifiers are one if the corpus hyphenates them, or if one seldom goes without the other."""
        first, second = pair
        heads, alone = self.modified_heads[pair], self.endings.get(pair, 0)
        uses = sum(heads.values())
        if self.word_uses.get(f"{first}-{second}", 0) >= max(1, 0.05 * uses):
            return True
        forward = (uses + alone) / self.modifiers[first]
        backward = uses / self.modifiers[second]
        # Before one head only, they are as likely two stock qualifiers of it.
        if uses + alone < 3 or (len(heads) == 1 and not alone):
            return False
        kinds = self.kinds[pair]
        if kinds[0] in "JV" and (kinds[1] in "JV" or (not alone and backward < 0.8)):
            return forward >= 0.8 and uses + alone >= 10
        return forward >= 0.5 or (backward >= 0.5 and forward >= 0.1)
