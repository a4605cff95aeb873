"""Learns what a domain's measures are of."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from aspectmodels.facets.induced.advert import WORDS, Advert, thing
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.measures import NAMED_SCORE, PASSING, amount_key, name_of
from aspectmodels.text.quantities import dimension

_MIN_LISTINGS = 3
# The shares of listings with two measures of a dimension, and of a thing's mentions with one.
_SEVERAL_SHARE, _USUAL_SHARE, _SELDOM_SHARE = 0.25, 0.1, 0.15


def learn_measures(adverts: Sequence[Advert], lore: Lore) -> Lore:
    having, several, things = Counter[str](), Counter[str](), Counter[str]()
    owners = Counter[tuple[str, str]]()
    for advert in adverts:
        values: dict[str, set[str]] = defaultdict(set)
        owned = set()
        for amount in (amount for amount in advert.amounts if amount.quantity.unit):
            token, measured = amount.sentence[amount.at], dimension(amount.quantity.unit)
            values[measured].add(amount_key(amount.quantity))
            owner = advert.owner(token)
            if (name := thing(owner) if owner else advert.keys.get(token.start)) and name not in lore.items:
                owned.add((name, measured))
        having.update(values.keys())
        several.update(measured for measured, own in values.items() if len(own) > 1)
        owners.update(owned)
        things.update({thing(aspect) for aspect in advert.aspects} | {name for name, _ in owned})
    single = {own for own, count in having.items() if count >= 5 and several[own] < _SEVERAL_SHARE * count}
    usual = [
        pair for pair, count in owners.items() if count >= max(_MIN_LISTINGS, _USUAL_SHARE * things[pair[0]])
    ]
    # A patio seldom has an area, so that is its own. The ounces of a "6 oz bag" are the item's.
    parts = {name for (name, _), count in owners.items() if max(count / _SELDOM_SHARE, 9) < things[name]}
    nouns = {name for name, count in things.items() if count >= _MIN_LISTINGS and " " not in name}
    lore = replace(
        lore,
        single=frozenset(single - {"length"}),
        parts=frozenset(parts | {name for name, own in usual if own in PASSING or own == "price"}),
        nouns=frozenset(nouns - lore.items - WORDS["item-words"]),
        measured=frozenset(f"{name} {own}" for name, own in usual),
    )
    return replace(lore, amounts=_usual_names(adverts, lore))


def _usual_names(adverts: Sequence[Advert], lore: Lore) -> dict[str, str]:
    """The amounts that nearly always measure one part: 4 TB is a disk."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for advert in adverts:
        for amount in advert.amounts:
            measured = dimension(amount.quantity.unit)
            if measured not in ("number", "price", *PASSING) and (named := name_of(advert, amount, lore)):
                names[amount_key(amount.quantity)][named.name if named.score == NAMED_SCORE else ""] += 1
    usual = {}
    for key, counts in names.items():
        others = counts.pop("", 0)
        for name, count in counts.most_common(1):
            if count >= max(8, 0.8 * counts.total(), others):
                usual[key] = name
    return usual
