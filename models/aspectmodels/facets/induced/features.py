"""Aspects as facets: true or false by their status, or their number where the domain counts them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from aspectmodels.core.events import Aspect, Modifier
from aspectmodels.facets.induced.advert import WORDS, Advert, Claim, ends_phrase, is_gap, thing, word_at
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.measures import ATTRIBUTE_NOUNS
from aspectmodels.facets.induced.seeds import FACETS, SEEDS

_NO_THINGS = frozenset().union(
    ATTRIBUTE_NOUNS,
    FACETS,
    SEEDS,
    ["color"],
    *(WORDS[own] for own in ("states", "item-words", "abstract", "measure-nouns", "dimension-words")),
) - {"storage", "tile"}
_COUNTED_SHARE, _OFFERED_SHARE = 0.3, 0.15
_ONE_SCORE = 0.4
_MIN_LISTINGS, _ENOUGH_LISTINGS = 3, 100


def feature_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    nested = {id(aspect) for aspect in advert.aspects} - {id(aspect) for aspect in advert.outermost}
    for aspect in advert.aspects:
        name, label = thing(aspect), aspect.label.lower()
        start, end = aspect.term.start if " " in name else aspect.head.start, aspect.head.end
        if advert.is_named(aspect.head.start, "type") or aspect.head.text.lower() in lore.before_numbers:
            continue
        if aspect.status == "faulty" or aspect.status == "nearby":
            if name not in _NO_THINGS:
                yield Claim(aspect.status, name, start, end, aspect.score, "general")
            continue
        count = _count(aspect)
        # "Off street parking" is parking, but "air conditioning" is no conditioning.
        for own in (
            (name,)
            if name == label
            or aspect.negated
            or not lore.features
            or label not in lore.features
            and label not in lore.counted
            else (name, label)
        ):
            if own in lore.counted or (count and not lore.counted):
                if aspect.negated:
                    yield Claim(own, 0, start, end, aspect.score / 2, "common", "number")
                elif count and isinstance(count.value, int | float):
                    span = min(count.start, start), max(count.end, end)
                    score = aspect.score if id(aspect) in nested else 0.9 * aspect.score
                    yield Claim(own, count.value, *span, score, "common", "number", None, count.bound)
                elif _is_one(advert, aspect):
                    yield Claim(own, 1, start, end, _ONE_SCORE, "common", "number", None, "at_least")
            elif (
                own in lore.features
                if lore.features is not None
                else own not in _NO_THINGS and own not in lore.items
            ):
                yield Claim(own, not aspect.negated, start, end, aspect.score, "common", "boolean")


def _is_one(advert: Advert, aspect: Aspect) -> bool:
    """With "a modern bathroom", unless the listing also speaks of bathrooms, or of more than one."""
    same = [other for other in advert.aspects if other.label == aspect.label]
    return len(same) <= 2 and all(other.head.text.lower() == other.head.lemma for other in same)


def _count(aspect: Aspect) -> Modifier | None:
    counts = [own for own in aspect.modifiers if own.type == "quantifier"]
    return counts[0] if len(counts) == 1 and isinstance(counts[0].value, int | float) else None


def learn_features(adverts: Sequence[Advert], lore: Lore) -> Lore:
    """Sellers list or deny a feature, as they do a dishwasher. A floor they only describe."""
    listings, counted, offered = Counter[str](), Counter[str](), Counter[str]()
    plural = Counter[str]()
    for advert in adverts:
        listings.update({name for a in advert.aspects for name in (thing(a), a.label.lower())})
        counted.update({name for a in advert.aspects if _count(a) for name in (thing(a), a.label.lower())})
        plural.update(
            {
                name
                for a in advert.aspects
                if a.head.text.lower() != a.head.lemma
                for name in (thing(a), a.label.lower())
            }
        )
        offered.update({thing(aspect) for aspect in _offered(advert)})
    common = {name: count for name, count in listings.items() if count >= _MIN_LISTINGS}
    features = {name for name, count in common.items() if offered[name] >= max(2, _OFFERED_SHARE * count)}
    return replace(
        lore,
        counted=frozenset(
            name
            for name, count in common.items()
            if counted[name] >= max(2, _COUNTED_SHARE * count)
            and 10 * plural[name] >= counted[name]
            and name not in _NO_THINGS
        ),
        features=frozenset(features - _NO_THINGS - lore.items) if len(adverts) >= _ENOUGH_LISTINGS else None,
    )


def _offered(advert: Advert) -> Iterator[Aspect]:
    for sentence in advert.document.sentences:
        for last, token in enumerate(sentence):
            if (aspect := advert.heads.get(token.end)) is None:
                continue
            first = last - thing(aspect).count(" ")
            is_listed = (
                first <= 0 or word_at(sentence, first - 1) in WORDS["offering"] or is_gap(sentence, first)
            )
            ends = ends_phrase(sentence, last) or word_at(sentence, last + 1) in (
                "included",
                "available",
                "with",
            )
            is_key = word_at(sentence, last + 1) in (":", "-")
            if aspect.negated or (is_listed and ends and not is_key):
                yield aspect
