"""Numbers with no unit that no aspect holds: "sleeps 6", "33 loads", "pack of 12", and the item's year."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from aspectmodels.facets.induced.advert import WORDS, Advert, Amount, Claim, is_gap, word_at
from aspectmodels.facets.induced.kinds import OPENING_CHARS
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.text.document import Token
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular

_JOINED = re.compile(r"(\d{1,4})-?([a-z]{2,})|([a-z]{3,})-?(\d{1,3})")
_BEFORE_A_BOUND = frozenset({"up", "to", ":", "-", "upto"})
_NAMING_SHARE = 0.5
_MIN_LISTINGS = 4
_LARGEST = 5000
_NEAR_A_NAME = 16


def number_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for amount in advert.amounts:
        quantity, token = amount.quantity, amount.sentence[amount.at]
        if quantity.kind == "year" and _dates_the_item(advert, amount):
            yield Claim("year", quantity.value, token.start, token.end, 0.8, "general", "number")
    for word, follows, value, start, end, amount in _neighbours(advert):
        if word in WORDS["counts"] and follows:
            name = "count"
        elif word in WORDS["packs"] and (
            not follows or word.startswith("p") or "/" in advert.document.text[start:end]
        ):
            name = "pack size"
        elif word in (lore.after_numbers if follows else lore.before_numbers) and not advert.is_named(start):
            name = singular(word) if follows else word
        else:
            continue
        if advert.holds(start, end):
            standing = "general" if name in ("count", "pack size") else "common"
            yield Claim(
                name, value, start, end, 0.7, standing, "number", None, amount and amount.quantity.bound
            )


def _dates_the_item(advert: Advert, amount: Amount) -> bool:
    sentence, at = amount.sentence, amount.at
    token, before = sentence[at], word_at(sentence, at - 1)
    named = word_at(sentence, at - 2) if before in ("in", ":", "-") else before
    if named in WORDS["model-years"] or word_at(sentence, at + 1) == "model":
        return True
    if token.start > OPENING_CHARS or before in (
        "in",
        "since",
        "until",
        "till",
        "from",
        "/",
        *WORDS["dates"],
    ):
        return False
    names = (claim for kind, claim in advert.kinds.items() if kind in ("brand", "model"))
    return token is advert.document.sentences[0][0] or any(
        max(claim.start - token.end, token.start - claim.end)
        <= (2 if before.isalpha() and claim.end <= token.start else _NEAR_A_NAME)
        for claim in names
    )


def _neighbours(advert: Advert) -> Iterator[tuple[str, bool, int | float, int, int, Amount | None]]:
    """Each word beside a bare number: whether it follows it, the number, and the span of both."""
    for amount in advert.amounts:
        sentence, at, value = amount.sentence, amount.at, amount.quantity.value
        if amount.quantity.kind != "count" or isinstance(value, tuple) or value > _LARGEST:
            continue
        token = sentence[at]
        after = at + 1 + (word_at(sentence, at + 1) in ("-", "/", "per"))
        if (word := word_at(sentence, after)).isalpha() and not is_gap(sentence, after):
            yield word, True, value, token.start, sentence[after].end, amount
        before = at - 1
        if at and is_gap(sentence, at):
            continue
        while word_at(sentence, before) in _BEFORE_A_BOUND:
            before -= 1
        if word_at(sentence, before) == "of" and word_at(sentence, before - 1) in WORDS["packs"]:
            yield sentence[before - 1].word, False, value, sentence[before - 1].start, token.end, amount
        elif (word := word_at(sentence, before)).isalpha() and word not in WORDS["packs"]:
            yield word, False, value, sentence[before].start, token.end, amount
    for token in _mixed_words(advert):
        if joined := _JOINED.fullmatch(token.word):
            yield (
                joined[2] or joined[3],
                bool(joined[2]),
                int(joined[1] or joined[4]),
                token.start,
                token.end,
                None,
            )


def _mixed_words(advert: Advert) -> list[Token]:
    sentences = advert.document.sentences
    return [
        t
        for sentence in sentences
        for t in sentence
        if not t.word.isalpha() and len(t.word) > 3 and t.word[-1].isalnum()
    ]


def learn_numbers(adverts: Sequence[Advert], lore: Lore) -> Lore:
    """A word names a number if it seldom stands without one, and the number varies."""
    beside, values = Counter[tuple[str, bool]](), defaultdict(set)
    counting: set[str] = set()
    for advert in adverts:
        found = [own for own in _neighbours(advert) if not advert.is_named(own[3])]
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
