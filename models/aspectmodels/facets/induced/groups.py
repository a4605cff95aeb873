"""Modifiers that take each other's place are the values of one facet: automatic or manual transmission.

Such a word also counts with no noun after it. One that has no rival is true or false: "furnished".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from rapidfuzz.distance import Hamming
from rapidfuzz.fuzz import ratio

from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, stands_alone, truth
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.measures import ATTRIBUTE_NOUNS, ATTRIBUTES
from aspectmodels.facets.induced.seeds import FACETS, SEEDS
from aspectmodels.facets.spans.scoring import UNIT, vectors_of
from aspectmodels.facets.values import quantity_in
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.vectors import word_vectors

# The listings that have each word.
Uses = Mapping[str, set[int]]

# The head of the words that describe the item, or stand alone.
_ITEM = ""
_MIN_LISTINGS, _MIN_SHARE, _MAX_VALUES = 3, 0.004, 60
_SPECIFIC, _TOGETHER, _ALIKE, _PRAISING = 0.3, 0.25, 0.33, 0.45
_ONE_SORT, _SYNONYMS, _ONE_SPELLING = 0.25, 0.6, 78
_LOOSE_SCORE = 0.7
_HOUR = re.compile(r"\d+[ap]m")
_NO_HEADS = FACETS.union(
    ATTRIBUTE_NOUNS, SEEDS, WORDS["measure-nouns"], WORDS["abstract"] - {"style", "finish", "type"}
)
_NO_VALUES = frozenset(["used", "refurbished", *SEEDS, *(word for word, _ in ATTRIBUTES)]).union(
    *(WORDS[own] for own in ("days", "dates", "abstract", "determining"))
)


def group_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for aspect, part in advert.modifiers.values() if lore.groups else ():
        if aspect.status == "present" and (
            name := lore.groups.get(f"{aspect.label.lower()} {part.text.lower()}")
        ):
            yield Claim(name, part.text.lower(), part.start, part.end, aspect.score)
    for sentence in advert.document.sentences if lore.loose else ():
        for at in [at for at, token in enumerate(sentence) if token.word in lore.loose]:
            if _head_of(advert, sentence, at, lore) != _ITEM:
                continue
            word, span = sentence[at].word, (sentence[at].start, sentence[at].end)
            name, holds = lore.loose[word], advert.truth(*span)
            if holds is None:
                continue
            if lore.loose.get(name) == name:
                if holds or word != f"un{name}":
                    yield truth(name, holds and word != f"un{name}", span, _LOOSE_SCORE)
            elif holds:
                yield Claim(name, word, *span, _LOOSE_SCORE)


def _head_of(advert: Advert, sentence: Sentence, at: int, lore: Lore) -> str | None:
    """What the word describes, if anything."""
    token = sentence[at]
    aspect, modifier = advert.modifiers.get(token.end, (None, None))
    if aspect and modifier and modifier.type == "qualifier" and aspect.status == "present":
        head = _ITEM if advert.is_item(aspect, lore.items) else aspect.label.lower()
    else:
        before = sentence[at - 1].word if at else ""
        first = at - (before.endswith("ly") or before in ("not", "is"))
        if not stands_alone(sentence, first, at) or token.start in advert.keys:
            return None
        head = _ITEM
    return None if advert.is_named(token.start) else head


class _Survey:
    """`uses` is by head. The counters are of listings: with the word at all, and with it in each role."""

    def __init__(self, adverts: Sequence[Advert], lore: Lore) -> None:
        self.uses: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self.listings, self.of_parts, self.modifying, self.as_head, self.heads, self.keys = (
            Counter[str]() for _ in range(6)
        )
        for number, advert in enumerate(adverts):
            found = {
                (_head_of(advert, sentence, at, lore), token.word)
                for sentence in advert.document.sentences
                for at, token in enumerate(sentence)
                if _may_be_value(token.word)
            }
            found |= {(key, pair.value[0].word) for key, pair in advert.pairs if len(pair.value) == 1}
            for head, word in found:
                if head is not None and _may_be_value(word):
                    self.uses[head][word].add(number)
                    self.of_parts[word] += head != _ITEM
            keys = {key for key, _ in advert.pairs}
            self.listings.update({word for _, word in found})
            self.modifying.update({modifier.text.lower() for _, modifier in advert.modifiers.values()})
            self.as_head.update({aspect.head.text.lower() for aspect in advert.aspects})
            self.heads.update({aspect.label.lower() for aspect in advert.aspects} | keys)
            self.keys.update(keys)


def learn_groups(adverts: Sequence[Advert], lore: Lore) -> Lore:
    survey, least = _Survey(adverts, lore), max(_MIN_LISTINGS, _MIN_SHARE * len(adverts))
    features, of_item = lore.features or frozenset(), survey.uses.pop(_ITEM, {})
    groups: dict[str, str] = {}
    loose: dict[str, str] = {}
    for head in sorted(survey.uses.keys() - _NO_HEADS, key=lambda head: (-survey.heads[head], head)):
        # "Large" goes with every head. A living room is no sort of room, as street parking is of parking.
        own = {
            word: seen
            for word, seen in survey.uses[head].items()
            if len(seen) >= max(least, _SPECIFIC * survey.of_parts[word])
            and (head in features or f"{word} {head}" not in features or len(of_item.get(word, ())) >= least)
        }
        if len(values := _of_one_sort(_rivals(own), head, survey)) < 2:
            continue
        is_always_described = len(set().union(*map(own.__getitem__, values))) >= 0.7 * survey.heads[head]
        name = head if is_always_described or head == "type" else f"{head} type"
        groups |= {f"{head} {word}": name for word in values}
        is_key = 2 * survey.keys[head] >= survey.heads[head]
        alone = [
            w
            for w in values
            if w in of_item and 2 * len(own[w]) >= survey.of_parts[w] and (is_key or _is_state(w))
        ]
        if any(2 * len(of_item[word]) >= least for word in alone) and (len(alone) > 1 or is_always_described):
            loose = dict.fromkeys(alone, name) | loose
    in_types = {pair.partition(" ")[0] for pair in lore.types}
    free = {
        word: seen
        for word, seen in of_item.items()
        if len(seen) >= max(2 * least - 3, 0.4 * survey.listings[word])
        and word not in loose
        and (
            _is_state(word)
            or (
                word not in in_types
                and 2 * survey.as_head[word] < survey.listings[word] < 3 * survey.modifying[word]
            )
        )
    }
    return replace(lore, groups=groups, loose=loose | _of_the_item(free))


def _of_the_item(words: Uses) -> dict[str, str]:
    """Like words that seldom meet are one facet, named by its two commonest values."""
    opposed = {word for word in words if f"un{word}" in words}
    names = {word: word for word in words if _is_state(word)}
    names |= {own: word for word in opposed for own in (word, f"un{word}")}
    left = [word for word in _by_frequency(words) if word.removeprefix("un") not in opposed]
    while left:
        group = [left[0]]
        for word in left[1:]:
            is_alike = sum(_likeness(word, member) for member in group) >= _ALIKE * len(group)
            group += [word] if is_alike and _are_rivals(words[word], words[left[0]]) else []
        if len(group) >= 2 and all(_is_state(w) and _likeness(w, group[0]) >= _SYNONYMS for w in group):
            names |= dict.fromkeys(group, group[0])
        elif len(group) >= 2:
            names |= dict.fromkeys(group, " or ".join(sorted(group[:2])))
        left = [word for word in left if word not in group]
    return names


def _likeness(word: str, other: str) -> float:
    """Abbreviations that differ in one place are alike: AWD and FWD."""
    if _is_abbreviation(word) or _is_abbreviation(other):
        return float(Hamming.distance(word, other) == 1)
    return word_vectors().similarity(word, other)


def _of_one_sort(words: Sequence[str], head: str, survey: _Survey) -> list[str]:
    """Gas and electric are sorts of one thing. "Swimming" and "refreshing" only happen to precede "pool"."""
    if 2 * survey.keys[head] >= survey.heads[head]:
        return list(words)

    def are_alternatives(word: str, other: str) -> bool:
        return _likeness(word, other) >= _ONE_SORT and ratio(word, other) < _ONE_SPELLING

    return [word for word in words if any(are_alternatives(word, other) for other in words)]


def _rivals(words: Uses) -> list[str]:
    chosen: list[str] = []
    for word in _by_frequency(words):
        if all(_are_rivals(words[word], words[other]) for other in chosen[:3]):
            chosen.append(word)
    return chosen


def _by_frequency(words: Uses) -> list[str]:
    return sorted(words, key=lambda word: (-len(words[word]), word))[:_MAX_VALUES]


def _are_rivals(one: set[int], other: set[int]) -> bool:
    return len(one & other) <= _TOGETHER * min(len(one), len(other))


def _is_state(word: str) -> bool:
    """An adjective by its ending, or an abbreviation. A noun alone is as often a place or a name."""
    is_adjective = len(word) > 4 and word.endswith(("ed", "ic", "able", "less", "proof", "free", "ual"))
    return is_adjective or "-" in word or _is_abbreviation(word)


def _is_abbreviation(word: str) -> bool:
    return len(word) == 3 and english.zipf(word) < 3.6


@lru_cache(maxsize=50_000)
def _may_be_value(word: str) -> bool:
    is_word = (
        len(word) >= 3
        and word[-1].isalpha()
        and word.replace("-", "").isalnum()
        and not word.endswith("ly")
        and not _HOUR.fullmatch(word)
    )
    if not is_word or word in _NO_VALUES or english.zipf(word) > 5.7 or quantity_in(word):
        return False
    return bool((_praise() @ vectors_of([word])[0]).max() < _PRAISING * UNIT**2)


@cache
def _praise() -> NDArray[np.float64]:
    return vectors_of(sorted(WORDS["praise"]))
