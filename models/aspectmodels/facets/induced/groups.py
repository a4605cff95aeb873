"""Modifiers that take each other's place are the values of one facet: automatic or manual transmission.

Such a word also counts with no noun after it. One that has no rival is true or false: "furnished".
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, stands_alone
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.measures import ATTRIBUTE_NOUNS, ATTRIBUTES
from aspectmodels.facets.induced.seeds import FACETS, SEEDS
from aspectmodels.facets.spans.scoring import UNIT, vectors_of
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.vectors import word_vectors

# The head of the words that describe the item, or stand alone.
_ITEM = ""
_MIN_LISTINGS, _MIN_SHARE = 3, 0.004
_SPECIFIC, _TOGETHER, _ALIKE, _PRAISING = 0.3, 0.25, 0.33, 0.45
_MAX_VALUES = 60
_NO_HEADS = FACETS.union(ATTRIBUTE_NOUNS, SEEDS, WORDS["abstract"] - {"style", "finish", "type"})
_NO_VALUES = frozenset().union(
    SEEDS,
    (word for word, _ in ATTRIBUTES),
    WORDS["days"],
    WORDS["dates"],
    WORDS["abstract"],
    ["used", "refurbished"],
)


def group_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for aspect in advert.aspects if lore.groups else ():
        for part in aspect.modifiers if aspect.status == "present" else ():
            if name := lore.groups.get(f"{aspect.label.lower()} {part.text.lower()}"):
                yield Claim(name, part.text.lower(), part.start, part.end, aspect.score)
    for sentence in advert.document.sentences if lore.loose else ():
        for at in [at for at, token in enumerate(sentence) if token.word in lore.loose]:
            token = sentence[at]
            if _head_of(advert, sentence, at, lore) == _ITEM:
                name, holds = lore.loose[token.word], advert.holds(token.start, token.end)
                if name in (token.word, token.word.removeprefix("un")):
                    if holds or name == token.word:
                        yield Claim(
                            name,
                            holds and name == token.word,
                            token.start,
                            token.end,
                            0.7,
                            "common",
                            "boolean",
                        )
                elif holds:
                    yield Claim(name, token.word, token.start, token.end, 0.7)


def _head_of(advert: Advert, sentence: Sentence, at: int, lore: Lore) -> str | None:
    """What the word describes, if anything."""
    token = sentence[at]
    if advert.is_named(token.start):
        return None
    if found := advert.modifiers.get(token.end):
        aspect, modifier = found
        if modifier.type == "qualifier" and aspect.status == "present":
            return _ITEM if advert.is_item(aspect, lore.items) else aspect.label.lower()
    first = at - (at > 0 and (sentence[at - 1].word.endswith("ly") or sentence[at - 1].word == "not"))
    return _ITEM if token.start not in advert.keys and stands_alone(sentence, first, at) else None


def learn_groups(adverts: Sequence[Advert], lore: Lore) -> Lore:
    # The listings in which each word describes each head.
    uses: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    describing, listings, as_head, heads = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    modifying = Counter[str]()
    for number, advert in enumerate(adverts):
        found = set()
        for sentence in advert.document.sentences:
            for at, token in enumerate(sentence):
                if not token.tag in ("CD", "MEASURE", "PRICE", "ADD") and _may_be_value(token.word):
                    found.add((_head_of(advert, sentence, at, lore), token.word))
        found |= {
            (key, pair.value[0].word)
            for key, pair in advert.pairs
            if len(pair.value) == 1 and _may_be_value(pair.value[0].word)
        }
        for head, word in found:
            if head is not None:
                uses[head][word].add(number)
                describing[word] += 1
        listings.update({word for _, word in found})
        modifying.update({modifier.text.lower() for _, modifier in advert.modifiers.values()})
        as_head.update({aspect.head.text.lower() for aspect in advert.aspects})
        heads.update({aspect.label.lower() for aspect in advert.aspects} | {key for key, _ in advert.pairs})
    least = max(_MIN_LISTINGS, _MIN_SHARE * len(adverts))
    groups, loose = {}, {}
    of_item = uses.pop(_ITEM, {})
    for head, words in sorted(uses.items(), key=lambda item: (-heads[item[0]], item[0])):
        own = {
            word: seen
            for word, seen in words.items()
            if len(seen) >= least and len(seen) >= _SPECIFIC * (describing[word] - len(of_item.get(word, ())))
        }
        if head not in (lore.features or ()):
            # A living room is no sort of room, as street parking is a sort of parking.
            own = {word: seen for word, seen in own.items() if f"{word} {head}" not in (lore.features or ())}
        values = _rivals(own) if head not in _NO_HEADS else []
        if len(values) >= 2:
            described = len(set().union(*(own[word] for word in values)))
            name = head if described >= 0.7 * heads[head] else f"{head} type"
            groups |= {f"{head} {word}": name for word in values}
            alone = [w for w in values if w in of_item and 2 * len(own[w]) >= describing[w] - len(of_item[w])]
            if len(set(map(singular, alone))) >= 2 and (
                name == head or all(2 * as_head[w] < listings[w] for w in alone)
            ):
                loose = dict.fromkeys(alone, name) | loose
    free = {
        word: seen
        for word, seen in of_item.items()
        if len(seen) >= max(2 * least - 3, 0.4 * listings[word])
        and word not in loose
        and (_is_state(word) or 2 * as_head[word] < listings[word] < 3 * modifying[word])
        and (_is_state(word) or not any(own.startswith(f"{word} ") for own in lore.types))
    }
    return replace(lore, groups=groups, loose=loose | _of_the_item(free))


def _of_the_item(words: Mapping[str, set[int]]) -> dict[str, str]:
    """Like words that seldom meet are one facet, named by its two commonest values."""
    names = {
        word: word.removeprefix("un") if word.removeprefix("un") in words else word
        for word in words
        if _is_state(word)
    }
    left = {
        word: words[word]
        for word in _by_frequency(words)
        if names.get(word, word) == word and f"un{word}" not in words
    }
    similarity = word_vectors().similarity
    while left:
        first, *others = left
        group = [first]
        for word in others:
            alike = sum(similarity(word, member) for member in group) >= _ALIKE * len(group)
            if alike and _are_rivals(left[word], left[first]):
                group.append(word)
        if len(group) >= 2:
            names |= dict.fromkeys(group, " or ".join(sorted(group[:2])))
        left = {word: seen for word, seen in left.items() if word not in group}
    return names


def _rivals(words: Mapping[str, set[int]]) -> list[str]:
    chosen: list[str] = []
    for word in _by_frequency(words):
        if all(_are_rivals(words[word], words[other]) for other in chosen[:3]):
            chosen.append(word)
    return chosen


def _by_frequency(words: Mapping[str, set[int]]) -> list[str]:
    return sorted(words, key=lambda word: (-len(words[word]), word))[:_MAX_VALUES]


def _are_rivals(one: set[int], other: set[int]) -> bool:
    return len(one & other) <= _TOGETHER * min(len(one), len(other))


def _is_state(word: str) -> bool:
    """A participle or an adjective by its ending, or an abbreviation. A noun alone is as often a place or a name."""
    return (
        word.endswith(("ed", "ic", "able", "less", "proof", "free", "ual"))
        or "-" in word
        or _is_abbreviation(word)
    )


def _is_abbreviation(word: str) -> bool:
    return len(word) == 3 and english.zipf(word) < 3.6


@lru_cache(maxsize=50_000)
def _may_be_value(word: str) -> bool:
    if (
        len(word) < 3
        or not word[-1].isalpha()
        or word in _NO_VALUES
        or "'" in word
        or english.zipf(word) > 5.7
        or word.endswith("ly")
    ):
        return False
    own = vectors_of([word])[0]
    return bool((_praise() @ own).max() < _PRAISING * UNIT**2)


@cache
def _praise() -> NDArray[np.float64]:
    return vectors_of(sorted(WORDS["praise"]))
