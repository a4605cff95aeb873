"""Aspects as facets: true or false by their status, or their number where the domain counts them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from aspectmodels.core.events import Aspect, Modifier
from aspectmodels.facets.induced.advert import (
    WORDS,
    Advert,
    Claim,
    ends_phrase,
    is_gap,
    number,
    thing,
    truth,
    word_at,
)
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.measures import ATTRIBUTE_NOUNS
from aspectmodels.facets.induced.seeds import FACETS, SEEDS

_ABSTRACT = (WORDS[own] for own in ("states", "item-words", "abstract", "measure-nouns", "dimension-words"))
_NO_THINGS = FACETS.union(ATTRIBUTE_NOUNS - {"storage"}, SEEDS, ["color"], *_ABSTRACT)
_NO_ENDINGS = WORDS["states"] | WORDS["measure-nouns"]
_COUNTED_SHARE, _OFFERED_SHARE, _NEARBY_SHARE = 0.3, 0.15, 0.4
# Most list "a private rear garden", and some just "garden".
_DESCRIBED_SHARE, _AT_TIMES_SHARE = 0.3, 0.02
_QUALITIES = ("ity", "ness")
_ONE_SCORE = 0.4
_MIN_LISTINGS, _ENOUGH_LISTINGS = 3, 100


def feature_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    outermost = {aspect.head.end for aspect in advert.outermost}
    item = advert.heads.get(advert.kinds["type"].end) if "type" in advert.kinds else None
    for aspect in advert.aspects:
        name, label, count = thing(aspect), aspect.label.lower(), _count(aspect)
        if (
            name in _NO_THINGS
            or len(name) < 2
            or label in _NO_ENDINGS
            or lore.loose.get(name, name) != name
            or advert.is_named(aspect.head.start)
            or aspect.head.text.lower() in lore.before_numbers
        ):
            continue
        span = aspect.term.start if " " in name else aspect.head.start, aspect.head.end
        status = "nearby" if name in lore.nearby and aspect.status == "present" else aspect.status
        if status == "faulty" or status == "nearby":
            if status == "faulty" or label not in lore.items:
                yield Claim(status, name, *span, aspect.score, "general")
            continue
        # "Off street parking" is parking, but "air conditioning" is no conditioning.
        is_a_sort = not aspect.negated and (label in lore.counted or label in (lore.features or ()))
        for own in {name: None, label: None} if is_a_sort else (name,):
            if own not in lore.counted and not (count and lore.features is None):
                is_feature = own not in lore.items if lore.features is None else own in lore.features
                if is_feature and not (item and item.label == aspect.label):
                    yield truth(own, not aspect.negated, span, aspect.score)
            elif aspect.negated:
                # Room for a second bedroom does not say that there is none.
                if aspect.status == "absent":
                    yield number(own, 0, span, aspect.score / 2)
            elif count and isinstance(count.value, int | float):
                # That of "a two bedroom flat" counts them all.
                score = aspect.score * (0.9 if aspect.head.end in outermost else 1)
                yield number(
                    own, count.value, (min(count.start, span[0]), max(count.end, span[1])), score, count.bound
                )
            elif own == name and label not in lore.items and _is_the_only(advert, aspect):
                yield number(own, 1, span, _ONE_SCORE, "at_least")


def _is_the_only(advert: Advert, aspect: Aspect) -> bool:
    """With "a modern bathroom", unless the listing also speaks of bathrooms, or keeps naming one."""
    same = [other for other in advert.aspects if other.label == aspect.label]
    return len(same) <= 2 and not any(map(_is_plural, same))


def _is_plural(aspect: Aspect) -> bool:
    return aspect.head.text.lower() != aspect.head.lemma


def _count(aspect: Aspect) -> Modifier | None:
    counts = [own for own in aspect.modifiers if own.type == "quantifier"]
    return counts[0] if len(counts) == 1 and isinstance(counts[0].value, int | float) else None


def learn_features(adverts: Sequence[Advert], lore: Lore) -> Lore:
    """Sellers list or deny a feature, as they do a dishwasher. A floor they only describe."""
    listings, counted, plural, offered, described, nearby = (Counter[str]() for _ in range(6))
    for advert in adverts:
        listings.update(_names(advert.aspects))
        counted.update(_names(filter(_count, advert.aspects)))
        plural.update(_names(filter(_is_plural, advert.aspects)))
        offered.update(set(map(thing, _offered(advert, bare=True))))
        described.update({aspect.label.lower() for aspect in _offered(advert, bare=False)})
        nearby.update({thing(aspect) for aspect in advert.aspects if aspect.status == "nearby"})

    def often(counts: Counter[str], share: float) -> set[str]:
        common = (name for name in counts if listings[name] >= _MIN_LISTINGS)
        return {name for name in common if counts[name] >= max(2, share * listings[name])} - _NO_THINGS

    at_times_bare = often(described, _DESCRIBED_SHARE) & often(offered, _AT_TIMES_SHARE)
    features = frozenset((often(offered, _OFFERED_SHARE) | at_times_bare) - lore.items)
    return replace(
        lore,
        counted=frozenset(
            name for name in often(counted, _COUNTED_SHARE) if 10 * plural[name] >= counted[name]
        ),
        nearby=frozenset(often(nearby, _NEARBY_SHARE)),
        features=features if len(adverts) >= _ENOUGH_LISTINGS else None,
    )


def _names(aspects: Iterable[Aspect]) -> set[str]:
    return {name for aspect in aspects for name in (thing(aspect), aspect.label.lower())}


def _offered(advert: Advert, bare: bool) -> Iterator[Aspect]:
    heads = advert.heads
    for sentence in advert.document.sentences:
        for last in [at for at, token in enumerate(sentence) if token.end in heads]:
            aspect, following = heads[sentence[last].end], word_at(sentence, last + 1)
            first = last - thing(aspect).count(" ")
            while not bare and first > 0 and sentence[first - 1].start >= aspect.start:
                first -= 1
            opens = first <= 0 or sentence[first - 1].word in WORDS["offering"] or is_gap(sentence, first)
            ends = ends_phrase(sentence, last) or following in ("included", "available", "with")
            # "Clarity" and "reliability" are listed too, but never denied or included.
            is_a_thing = not aspect.head.lemma.endswith(_QUALITIES) or following == "included"
            if aspect.negated or (opens and ends and is_a_thing and following not in (":", "-")):
                yield aspect
