"""Numbers with no unit that no aspect holds: "sleeps 6", "33 loads", "pack of 12", and the item's year."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from aspectmodels.core.events import Bound
from aspectmodels.facets.induced.advert import (
    OPENING_CHARS,
    WORDS,
    Advert,
    Claim,
    WrittenAmount,
    is_gap,
    number,
    word_at,
)
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular

_JOINED = re.compile(r"(\d{1,4})-?([a-z]{2,})|([a-z]{3,})-?(\d{1,3})")
_BEFORE_A_BOUND = frozenset({"up", "to", ":", "-", "upto"})
_NAMING_SHARE, _SCORE = 0.5, 0.7
_MIN_LISTINGS = 4
_LARGEST = 5000
_NEAR_A_NAME = 16


class _Neighbour(NamedTuple):
    """A word beside a bare number, with the span of both."""

    word: str
    follows: bool
    value: float
    span: tuple[int, int]
    bound: Bound | None = None


def number_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for amount in advert.amounts:
        quantity, token = amount.quantity, amount.sentence[amount.at]
        if quantity.kind == "year" and _dates_the_item(advert, amount):
            yield Claim("year", quantity.value, token.start, token.end, 0.8, "general", "number")
    for word, follows, value, span, bound in _neighbours(advert, lore):
        # "6 pack" and "12/box" are packs, and "2 boxes" or "a 2 set" less surely so.
        is_pack = not follows or word.startswith("p") or "/" in advert.document.text[slice(*span)]
        if follows and word in WORDS["counts"]:
            claim = replace(number("count", value, span, _SCORE, bound), standing="general")
        elif is_pack and word in WORDS["packs"]:
            claim = replace(number("pack size", value, span, _SCORE, bound), standing="general")
        elif word in (lore.after_numbers if follows else lore.before_numbers) and not advert.is_named(
            span[0]
        ):
            claim = number(singular(word) if follows else word, value, span, _SCORE, bound)
        else:
            continue
        if advert.holds(*span):
            yield claim


def _dates_the_item(advert: Advert, amount: WrittenAmount) -> bool:
    sentence, at = amount.sentence, amount.at
    token, before = sentence[at], word_at(sentence, at - 1)
    cue = word_at(sentence, at - 2) if before in ("in", ":", "-") else before
    if cue in WORDS["model-years"] or word_at(sentence, at + 1) == "model":
        return True
    if token.start > OPENING_CHARS or before in WORDS["since"] or before in WORDS["dates"]:
        return False
    names = [claim for kind, claim in advert.kinds.items() if kind in ("brand", "model")]
    # After another word it dates that: "Office 2021".
    reach = 2 if before.isalpha() else _NEAR_A_NAME
    is_near = any(token.end - own.start >= -_NEAR_A_NAME and token.start - own.end <= reach for own in names)
    return is_near or token is advert.document.sentences[0][0]


def _neighbours(advert: Advert, lore: Lore) -> Iterator[_Neighbour]:
    for amount in advert.amounts:
        sentence, at, (value, bound) = (
            amount.sentence,
            amount.at,
            (amount.quantity.value, amount.quantity.bound),
        )
        if amount.quantity.kind != "count" or isinstance(value, tuple) or value > _LARGEST:
            continue
        token, after = sentence[at], at + 1 + (word_at(sentence, at + 1) in ("-", "/", "per"))
        if (word := word_at(sentence, after)).isalpha() and not is_gap(sentence, after):
            yield _Neighbour(word, True, value, (token.start, sentence[after].end), bound)
        if word in lore.counted and not is_gap(sentence, after):
            continue  # that of "a lovely two bedroom flat" says nothing of "lovely"
        before = at - 1
        while word_at(sentence, before) in _BEFORE_A_BOUND:
            before -= 1
        has_of = word_at(sentence, before) == "of"
        word = word_at(sentence, before := before - has_of)
        if word.isalpha() and has_of == (word in WORDS["packs"]) and not is_gap(sentence, at):
            yield _Neighbour(word, False, value, (sentence[before].start, token.end), bound)
    for token in [t for sentence in advert.document.sentences for t in sentence if not t.word.isalpha()]:
        if token.tag != "MEASURE" and (joined := _JOINED.fullmatch(token.word)):
            word, digits = joined[2] or joined[3], joined[1] or joined[4]
            yield _Neighbour(word, bool(joined[2]), int(digits), (token.start, token.end))


def learn_numbers(adverts: Sequence[Advert], lore: Lore) -> Lore:
    """A word names a number if it seldom stands without one, and the number varies."""
    beside, values = Counter[tuple[str, bool]](), defaultdict(set)
    counting: set[str] = set()
    for advert in adverts:
        found = [own for own in _neighbours(advert, lore) if not advert.is_named(own.span[0])]
        beside.update({(word, follows) for word, follows, *_ in found})
        for word, follows, value, *_ in found:
            values[word, follows].add(value)
        counting.update(
            a.head.text.lower()
            for a in advert.aspects
            if a.label.lower() in lore.counted and a.label.lower() != a.head.lemma
        )
    wanted = {word for (word, _), count in beside.items() if count >= _MIN_LISTINGS}
    listings = Counter(
        word
        for advert in adverts
        for word in wanted.intersection(t.word for s in advert.document.sentences for t in s)
    )
    naming = [
        (word, follows)
        for (word, follows), count in beside.items()
        if count
        >= max(_MIN_LISTINGS, 0.01 * len(adverts), _NAMING_SHARE * listings[word], beside[word, not follows])
        and len(values[word, follows]) >= 2
        and len(word) > 2
        and word not in WORDS["dates"]
        and word not in counting
        and word not in WORDS["measure-nouns"]
        and english.zipf(word) < 6.3
        and (not follows or singular(word) != word or word in lore.counted or word == "people")
    ]
    return replace(
        lore,
        after_numbers=frozenset(word for word, follows in naming if follows),
        before_numbers=frozenset(word for word, follows in naming if not follows),
    )
