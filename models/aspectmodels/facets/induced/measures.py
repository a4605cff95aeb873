"""Every measure and price, named by what it measures in this domain."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aspectmodels.facets.induced.advert import (
    WORDS,
    Advert,
    Claim,
    Standing,
    WrittenAmount,
    is_gap,
    stands_alone,
    thing,
    word_at,
)
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.values import type_of
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular
from aspectmodels.text.quantities import Quantity, convert, dimension

# The name that a word gives a measure of some dimension.
ATTRIBUTES = {
    (word, measured): name.replace("_", " ")
    for name, measured, *words in english.rows("attributes")
    for word in words
}
ATTRIBUTE_NOUNS = frozenset(ATTRIBUTES.values())
# What a dimension is called as a thing's: "screen size", "ram capacity".
OF_A_THING = {"length": "size", "storage": "capacity", "frequency": "speed", "price": "amount"}
# Most of these say nothing of the item: "used for 2 years".
PASSING = frozenset({"duration", "percentage", "time"})
NAMED_SCORE = 0.8
OTHER_PRICE = "other price"

_AXIS = re.compile(r"^([LWHD])(?![a-z])|(?<![A-Za-z]{2})([LWHD])\)?$|-([a-z]+)$")
_FILLERS = WORDS["fillers"]
_MILEAGE_FROM, _ALL_DAY = 500, "24 h"
_FAR = ("mi", "km")


class Named(NamedTuple):
    name: str
    score: float
    of_the_item: bool = True


def measure_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for amount in advert.amounts:
        quantity, token = amount.quantity, amount.sentence[amount.at]
        is_measure = (quantity.unit or quantity.kind == "dimensions") and amount_key(quantity) != _ALL_DAY
        if is_measure and advert.holds(token.start, token.end) and (named := name_of(advert, amount, lore)):
            name = named.name + " range" * (quantity.kind == "range")
            of_a_part: Standing = "common" if token.end in advert.modifiers else "measure"
            standing = "general" if named.of_the_item else of_a_part
            sort = type_of(quantity), quantity.unit, quantity.bound
            yield Claim(name, quantity.value, token.start, token.end, named.score, standing, *sort)


def amount_key(quantity: Quantity) -> str:
    return f"{quantity.value} {quantity.unit}"


def name_of(advert: Advert, amount: WrittenAmount, lore: Lore) -> Named | None:
    quantity = amount.quantity
    measured = dimension(quantity.unit)
    attribute, part = _attribute(amount, measured), _part(advert, amount, lore)
    owner, _, noun = part.rpartition(" ")
    if noun in WORDS["measure-nouns"] or (noun == measured and owner):
        return Named(part, NAMED_SCORE, False)
    if (noun, measured) in ATTRIBUTES or noun in WORDS["dimension-words"] or noun == measured:
        # "Seat height: 45 cm" is the seat's, and "Overall width: 90 cm" the item's.
        if attribute in (None, "size", "price"):
            attribute = ATTRIBUTES.get((noun, measured), attribute)
        part = owner if owner.rpartition(" ")[2] in lore.nouns and measured != "price" else ""
    if quantity.kind == "dimensions":
        attribute = {"length": "", "number": "unitless "}.get(measured, f"{measured} ") + "dimensions"
    if quantity.unit in _FAR and not attribute and part:
        part = ""  # no part is miles in size
    if part and (measured not in lore.single or part in lore.parts):
        own = attribute if measured not in ("price", "storage") else None
        return Named(f"{part} {own or OF_A_THING.get(measured, measured)}", NAMED_SCORE, False)
    return Named(attribute, 0.9) if attribute else _by_dimension(advert, amount, lore)


def _by_dimension(advert: Advert, amount: WrittenAmount, lore: Lore) -> Named | None:
    """No word beside it says what it measures."""
    quantity, sentence, at = amount.quantity, amount.sentence, amount.at
    measured = dimension(quantity.unit)
    if usual := lore.amounts.get(amount_key(quantity)):
        return Named(usual, 0.6, False)
    if not stands_alone(sentence, at, at) and word_at(sentence, at - 1) not in ("has", "with", "only"):
        if measured in PASSING:
            return None
        if measured == "price" and any(
            a.quantity.kind == "price" and a.quantity != quantity for a in advert.amounts
        ):
            return Named(OTHER_PRICE, 0.4)
    if quantity.unit in _FAR:
        miles = convert(quantity.value, quantity.unit, "mi")
        return Named(
            "mileage" if isinstance(miles, int | float) and miles >= _MILEAGE_FROM else "distance", 0.7
        )
    # A bare "8 GB" is no more storage than memory.
    name = OF_A_THING[measured] if measured in ("length", "storage") else measured
    return Named(name, 0.7 if measured in lore.single else 0.5)


def _attribute(amount: WrittenAmount, measured: str) -> str | None:
    """From the measure's own letters, or the nearest word on either side: 18"W, "2 m tall", "asking $40"."""
    sentence, at = amount.sentence, amount.at
    axis = _AXIS.search(sentence[at].form) if measured == "length" else None
    if axis and (name := ATTRIBUTES.get(((axis[1] or axis[2] or axis[3]).lower(), measured))):
        return name
    before, after = (
        [t.word for t in side if t.word not in _FILLERS and not _is_parted(sentence, at, t.start)]
        for side in (sentence[max(at - 5, 0) : at][::-1], sentence[at + 1 : at + 3])
    )
    # In "width 40 cm height 90 cm" a noun names what follows it, and in "40 cm width 90 cm height" not.
    leads = before and before[0] in ATTRIBUTE_NOUNS and not (before[1:] and before[1][0].isdigit())
    is_keyed = leads or word_at(sentence, at - 1) in (":", "=")
    words = [*before[:1], *after[:1]] if is_keyed else [*after[:1], *before[:1]]
    if measured == "price" and before[:1] not in (["asking"], ["selling"], ["only"]):
        # "Paid over $900" and "original price $900" are no offers.
        former = (w for w in (*words, *before[1:3]) if ATTRIBUTES.get((w, measured)) == "former price")
        words = [*(word for word in former if word != "new" or word in words), *words]
    return next((ATTRIBUTES[word, measured] for word in words if (word, measured) in ATTRIBUTES), None)


def _part(advert: Advert, amount: WrittenAmount, lore: Lore) -> str:
    """The thing that is measured, unless that is the item or is not said."""
    token, measured = amount.sentence[amount.at], dimension(amount.quantity.unit)
    key, owner = advert.keys.get(token.start, ""), advert.owner(token)
    if owner and not _is_parted(amount.sentence, amount.at, owner.head.start):
        name = "" if advert.is_item(owner, lore.items) else thing(owner)
        name = key if key and owner.head.start < token.start else name
    elif key:
        name = key
    else:
        return _neighbour(advert, amount, lore)
    is_item = name.rpartition(" ")[2] in lore.items or name in WORDS["abstract"]
    # "Oak table - $40" is the price, and "$500 deposit" is not.
    is_title = measured == "price" and bool(lore.measured) and f"{name} price" not in lore.measured
    return "" if is_item or is_title else name


def _neighbour(advert: Advert, amount: WrittenAmount, lore: Lore) -> str:
    """A thing beside the measure that often has one like it here, or that it follows in brackets."""
    sentence, at, measured = amount.sentence, amount.at, dimension(amount.quantity.unit)
    for step in (1, -1, 2, -2, 3):
        if not word_at(sentence, at + step):
            continue
        token = sentence[at + step]
        aspect = advert.heads.get(token.end)
        name = thing(aspect) if aspect else singular(token.word)
        is_bracketed = (
            aspect and step == -2 and sentence[at - 1].word == "(" and not advert.is_item(aspect, lore.items)
        )
        if (is_bracketed or f"{name} {measured}" in lore.measured) and not _is_parted(
            sentence, at, token.start
        ):
            between = sentence[min(at, at + step) + 1 : max(at, at + step)]
            if all(own.word in _FILLERS or (aspect and own.start >= aspect.start) for own in between):
                return name
    return ""


def _is_parted(sentence: Sentence, at: int, offset: int) -> bool:
    """Whether a wide gap lies between this token and that offset. One after a colon parts nothing."""
    step = 1 if offset > sentence[at].start else -1
    while 0 <= at + step < len(sentence) and step * (offset - sentence[at].start) > 0:
        later = max(at, at := at + step)
        if is_gap(sentence, later) and sentence[later - 1].word != ":":
            return True
    return False
