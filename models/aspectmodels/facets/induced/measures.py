"""Every measure and price, named by what it measures in this domain."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from aspectmodels.facets.induced.advert import (
    WORDS,
    Advert,
    Amount,
    Claim,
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
_OF_A_THING = {
    "length": "size",
    "storage": "capacity",
    "frequency": "speed",
    "rotation": "speed",
    "price": "amount",
}
# With nothing to say what it is of. A bare "8 GB" is no more storage than memory.
_UNNAMED = {"length": "size", "storage": "capacity"}
_AXIS = re.compile(r"^([LWHD])(?![a-z])|(?<![A-Za-z]{2})([LWHD])\)?$|-([a-z]+)$")
_FILLERS = frozenset(
    {
        *":=-–(/",
        "is",
        "of",
        "at",
        "in",
        "for",
        "a",
        "per",
        "about",
        "approx",
        "approximately",
        "around",
        "over",
        "just",
        "it",
        ".",
    }
)
# After these, a bare time or share says nothing of the item: "used for 2 years".
_PASSING = frozenset({"duration", "percentage", "time"})
_FAR, _ALL_DAY = 500, "24 h"
_MIN_LISTINGS = 3


def measure_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for amount in advert.amounts:
        quantity, token = amount.quantity, amount.sentence[amount.at]
        if (
            (quantity.unit or quantity.kind == "dimensions")
            and _amount_key(quantity) != _ALL_DAY
            and advert.holds(token.start, token.end)
        ):
            if named := _name(advert, amount, lore):
                name, score, is_general = named
                name += " range" * (quantity.kind == "range")
                standing = (
                    "general" if is_general else "common" if token.end in advert.modifiers else "measure"
                )
                yield Claim(
                    name,
                    quantity.value,
                    token.start,
                    token.end,
                    score,
                    standing,
                    type_of(quantity),
                    quantity.unit,
                    quantity.bound,
                )


def _name(advert: Advert, amount: Amount, lore: Lore) -> tuple[str, float, bool] | None:
    """The name, how sure it is, and whether it is of the item as a whole."""
    quantity, sentence, at = amount.quantity, amount.sentence, amount.at
    measured = dimension(quantity.unit)
    attribute, part = _attribute(amount, measured), _part(advert, amount, lore)
    owner, _, noun = part.rpartition(" ")
    if noun in WORDS["measure-nouns"] or (noun == measured and owner):
        return part, 0.8, False
    if (noun, measured) in ATTRIBUTES or noun in WORDS["dimension-words"] or noun == measured:
        # "Seat height: 45 cm" has its name, and "Overall width: 90 cm" is the item's.
        attribute = (
            ATTRIBUTES.get((noun, measured), attribute) if attribute in (None, "size", "price") else attribute
        )
        part = owner if owner.rpartition(" ")[2] in lore.nouns and measured != "price" else ""
    if measured in lore.single and part not in lore.parts:
        part = ""
    if quantity.kind == "dimensions":
        attribute = (
            "dimensions"
            if measured == "length"
            else f"{measured if quantity.unit else 'unitless'} dimensions"
        )
    if part:
        return (
            f"{part} {attribute if attribute and measured != 'price' else _OF_A_THING.get(measured, measured)}",
            0.8,
            False,
        )
    if attribute:
        return attribute, 0.9, True
    if usual := lore.amounts.get(_amount_key(quantity)):
        return usual, 0.6, False
    is_alone = stands_alone(sentence, at, at) or _has(amount)
    if measured in _PASSING and not is_alone:
        return None
    if (
        measured == "price"
        and not is_alone
        and len({a.quantity for a in advert.amounts if a.quantity.kind == "price"}) > 1
    ):
        return "other price", 0.4, True
    if quantity.unit in ("mi", "km"):
        miles = convert(quantity.value, quantity.unit, "mi")
        return "mileage" if isinstance(miles, int | float) and miles >= _FAR else "distance", 0.7, True
    return _UNNAMED.get(measured, measured), 0.7 if measured in lore.single else 0.5, True


def _has(amount: Amount) -> bool:
    return word_at(amount.sentence, amount.at - 1) in ("has", "with", "only")


def _attribute(amount: Amount, measured: str) -> str | None:
    """From the measure's own letters, or the nearest word on either side: 18"W, "2 m tall", "asking $40"."""
    sentence, at = amount.sentence, amount.at
    measured = "length" if measured == "number" else measured
    if measured == "length" and (axis := _AXIS.search(sentence[at].form)):
        if name := ATTRIBUTES.get(((axis[1] or axis[2] or axis[3]).lower(), measured)):
            return name
    before, after = (
        [t.word for t in side if t.word not in _FILLERS and not _is_parted(sentence, at, t.start)]
        for side in (sentence[max(at - 5, 0) : at][::-1], sentence[at + 1 : at + 3])
    )
    is_keyed = word_at(sentence, at - 1) in (":", "=") or (
        len(before) > 0
        and (before[0], measured) in ATTRIBUTES
        and before[0] in ATTRIBUTE_NOUNS
        and not (len(before) > 1 and before[1][0].isdigit())
    )
    words = [*before[:1], *after[:1]] if is_keyed else [*after[:1], *before[:1]]
    if measured == "price":
        # "Paid over $900" and "original price $900" are no offers.
        former = (
            word for word in (*before[:3], *after[:1]) if ATTRIBUTES.get((word, measured)) == "former price"
        )
        if not before[:1] in (["asking"], ["selling"], ["only"]):
            words = [*(word for word in former if word != "new" or word in (*after[:1], *before[:1])), *words]
    return next((ATTRIBUTES[word, measured] for word in words if (word, measured) in ATTRIBUTES), None)


def _part(advert: Advert, amount: Amount, lore: Lore) -> str:
    """The thing that is measured, unless that is the item or is not said."""
    sentence, at = amount.sentence, amount.at
    token, measured = sentence[at], dimension(amount.quantity.unit)

    def goes_with(name: str) -> bool:
        return f"{name} {measured}" in lore.measured

    key, owner = advert.keys.get(token.start, ""), advert.owner(token)
    if (
        owner
        and not _is_parted(sentence, at, owner.head.start)
        and not (key and owner.head.start < token.start)
    ):
        is_likely = measured != "price" or goes_with(thing(owner)) or not lore.measured
        return thing(owner) if is_likely and not advert.is_item(owner, lore.items) else ""
    if (
        key
        and key.rpartition(" ")[2] not in lore.items
        and key not in WORDS["abstract"]
        and (measured != "price" or goes_with(key))
    ):
        return key
    for step in (1, -1, 2, -2, 3):
        if not word_at(sentence, at + step) or _is_parted(sentence, at, sentence[at + step].start):
            continue
        aspect = advert.heads.get(sentence[at + step].end)
        name = thing(aspect) if aspect else singular(sentence[at + step].word)
        between = [
            own for own in sentence[min(at, at + step) + 1 : max(at, at + step)] if own.word not in _FILLERS
        ]
        if all(aspect and own.start >= aspect.start for own in between):
            if goes_with(name) or (
                aspect
                and step == -2
                and sentence[at - 1].word == "("
                and not advert.is_item(aspect, lore.items)
            ):
                return name
    return ""


def _is_parted(sentence: Sentence, at: int, offset: int) -> bool:
    """Whether a wide gap lies between this token and that offset."""
    low, high = sorted((sentence[at].start, offset))
    near = range(max(at - 6, 1), min(at + 7, len(sentence)))
    return any(
        low < sentence[own].start <= high and is_gap(sentence, own) and sentence[own - 1].word != ":"
        for own in near
    )


def _amount_key(quantity: Quantity) -> str:
    return f"{quantity.value} {quantity.unit}"


def learn_measures(adverts: Sequence[Advert], lore: Lore) -> Lore:
    having, several, measured, heads = (
        Counter[str](),
        Counter[str](),
        Counter[tuple[str, str]](),
        Counter[str](),
    )
    for advert in adverts:
        values: dict[str, set[tuple[object, str]]] = defaultdict(set)
        owned = set()
        for amount in advert.amounts:
            if unit := amount.quantity.unit:
                token = amount.sentence[amount.at]
                values[dimension(unit)].add((amount.quantity.value, unit))
                owner = advert.owner(token)
                if name := thing(owner) if owner else advert.keys.get(token.start):
                    owned.add((name, dimension(unit)))
        having.update(values.keys())
        several.update(own for own in values if len(values[own]) > 1)
        measured.update(owned)
        heads.update({thing(aspect) for aspect in advert.aspects} | {name for name, _ in owned})
    single = {own for own, count in having.items() if count >= 5 and several[own] < 0.25 * count}
    usual = {
        pair
        for pair, count in measured.items()
        if count >= max(_MIN_LISTINGS, 0.1 * heads[pair[0]]) and pair[0] not in lore.items
    }
    # A single measure is the item's, unless the thing is common and mostly has none: a patio's area is its own.
    parts = {
        name
        for (name, own), count in measured.items()
        if own in single and heads[name] >= 10 and count < 0.15 * heads[name]
    }
    parts |= {name for name, own in usual if own in _PASSING or own == "price"}
    lore = replace(
        lore,
        single=frozenset(single - {"length"}),
        parts=frozenset(parts - lore.items),
        measured=frozenset(f"{name} {own}" for name, own in usual),
        nouns=frozenset(
            name
            for name, count in heads.items()
            if count >= _MIN_LISTINGS
            and name not in lore.items
            and name not in WORDS["item-words"]
            and " " not in name
        ),
    )
    return replace(lore, amounts=_usual_names(adverts, lore))


def _usual_names(adverts: Sequence[Advert], lore: Lore) -> dict[str, str]:
    """The amounts that nearly always measure one thing: 512 GB is a disk, and 15.6 in a screen."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for advert in adverts:
        for amount in advert.amounts:
            if dimension(amount.quantity.unit) not in ("number", "price", *_PASSING) and (
                named := _name(advert, amount, lore)
            ):
                names[_amount_key(amount.quantity)][named[0] if named[1] >= 0.8 else ""] += 1
    usual = {}
    for key, counts in names.items():
        bare = counts.pop("", 0)
        for name, count in counts.items():
            if count >= max(8, 0.8 * counts.total(), bare):
                usual[key] = name
    return usual
