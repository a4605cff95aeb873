"""Gives each induced name one type and one unit, and keeps rare names out of the index."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from aspectmodels.core.events import Facet, FacetType, FacetValue
from aspectmodels.facets.given.fields import commonest
from aspectmodels.facets.induced.advert import WORDS, Claim
from aspectmodels.facets.induced.keys import KEY_SCORE
from aspectmodels.facets.induced.kinds import GENERAL
from aspectmodels.facets.induced.measures import OF_A_THING, OTHER_PRICE
from aspectmodels.facets.model import Names, Sort, list_kind
from aspectmodels.text.quantities import convert, dimension

# With fewer listings than this, a name that the sample lacks may yet be common.
SETTLED_LISTINGS = 200
_MIN_LISTINGS, _MIN_SHARE, _MIN_KIND_SHARE = 3, 0.004, 0.08
_ENOUGH_SUMS, _HIGHEST_FLOOR = 50, 0.1
_DOMAIN_KINDS = frozenset({"flavour", "use", "form", "pattern", "audience", "size"})
# Where hardly any listing has one of these, it is likelier a misreading: Walnut Creek is no material.
_OF_GOODS, _MIN_GOODS_SHARE = frozenset({*GENERAL, "condition"}), 0.025
# Until a domain shows its own. With any other dimension, the name says the unit.
_FIRST_UNITS = {
    "length": "in",
    "area": "sqft",
    "weight": "lb",
    "volume": "l",
    "storage": "GB",
    "frequency": "GHz",
    "duration": "month",
    "power": "W",
    "price": "USD",
    "voltage": "V",
}


def _sort(claim: Claim) -> str:
    """What two claims must share to be values of one facet, as a word that can end a name."""
    if claim.unit:
        return dimension(claim.unit) + ("" if claim.type == "number" else f" {claim.type}")
    return {"number": "count", "text": "type"}.get(claim.type, claim.type)


def learn_names(listings: Sequence[Sequence[Claim]]) -> Names:
    """A name goes to its commonest sort of claim. Another sort gets a name of its own: "size length"."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    written: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claims in listings:
        for (name, sort), claim in {(c.name, _sort(c)): c for c in reversed(claims)}.items():
            counts[name][sort] += 1
            written[name, sort].append(claim)
    is_settled = len(listings) >= SETTLED_LISTINGS
    least = max(_MIN_LISTINGS, _MIN_SHARE * len(listings)) if is_settled else 1 + (len(listings) >= 30)
    sorts: dict[str, Sort] = {}
    for name, own in sorted(counts.items()):
        for rank, sort in enumerate(
            sorted(own, key=lambda sort: (-own[sort] * _weight(written[name, sort][0]), sort))
        ):
            claims = written[name, sort]
            needed = 1 if any(claim.standing == "general" for claim in claims) else least
            if is_settled and name in _OF_GOODS and own[sort] < _MIN_GOODS_SHARE * len(listings):
                continue
            needed = max(needed, _MIN_KIND_SHARE * len(listings) * (name in _DOMAIN_KINDS and needed > 1))
            if (
                own[sort] >= needed
                and (not rank or sort != "boolean")
                and (needed == 1 or _is_filter(claims))
            ):
                unit = commonest(claim.unit for claim in claims if claim.unit)
                sorts.setdefault(f"{name} {sort}" if rank else name, (claims[0].type, unit))
    units = defaultdict(list)
    for claim in (claim for claims in written.values() for claim in claims if claim.unit):
        units[dimension(claim.unit)].append(claim.unit or "")
    usual = {measured: commonest(own) or "" for measured, own in units.items()}
    return Names(sorts, usual, is_settled, _floors(written, sorts))


def _floors(
    written: Mapping[tuple[str, str], Sequence[Claim]], sorts: Mapping[str, Sort]
) -> dict[str, float]:
    """Tukey's outer fence, on a scale of ratios. Where sums vary widely, it is next to nothing."""
    floors = {}
    for name, (_, unit) in sorts.items():
        own = (claim.value for claim in written.get((name, "price"), ()) if claim.unit == unit)
        sums = sorted(value for value in own if isinstance(value, int | float) and value > 0)
        if len(sums) >= _ENOUGH_SUMS and name != OTHER_PRICE:
            low, high = sums[len(sums) // 4], sums[-1 - len(sums) // 4]
            floors[name] = round(low * min((low / high) ** 3, _HIGHEST_FLOOR), 2)
    return floors


def _weight(claim: Claim) -> int:
    """A general name goes to its own sort: memory is better a number of gigabytes than true."""
    return 4 if claim.standing == "general" else 1


def _is_filter(claims: Sequence[Claim]) -> bool:
    """Words that hardly ever repeat are prose, unless they are codes."""
    texts = [claim.value for claim in claims if isinstance(claim.value, str)]
    codes = sum(" " not in text and not text.isalpha() for text in texts)
    return len(set(texts)) <= 0.7 * len(texts) or 2 * codes > len(texts)


def named(claims: Iterable[Claim], names: Names, text: str) -> Iterator[Facet]:
    for own in claims:
        claim = replace(own, name=OTHER_PRICE, score=own.score / 2) if _is_too_low(own, names) else own
        is_kept = claim.standing != "common" or (claim.unit and not names.settled)
        is_kept = is_kept and not (names.settled and claim.name in _OF_GOODS)
        if found := _known(claim, names) or (is_kept and _new(claim, names)):
            name, value, (kind, unit) = found
            where = text[claim.start : claim.end], claim.start, claim.end
            bound = claim.bound if kind == "number" else None
            yield Facet(name, value, *where, round(claim.score, 3), "induced", unit, list_kind(kind), bound)


def _is_too_low(claim: Claim, names: Names) -> bool:
    is_alike = claim.name in names.floors and claim.unit == names.sorts[claim.name][1]
    return is_alike and isinstance(claim.value, int | float) and claim.value < names.floors[claim.name]


def _known(claim: Claim, names: Names) -> tuple[str, FacetValue, Sort] | None:
    for name in (claim.name, f"{claim.name} {_sort(claim)}"):
        if (sort := names.sorts.get(name)) and (value := _as(claim, *sort)) is not None:
            return name, value, sort
    return None


def _new(claim: Claim, names: Names) -> tuple[str, FacetValue, Sort]:
    """A name that the sample lacks. It says enough that no other type or unit can come to have it."""
    name, measured = claim.name, dimension(claim.unit)
    if not claim.unit:
        is_clear = name not in names.sorts and name != "size"
        return name if is_clear else f"{name} {_sort(claim)}", claim.value, (claim.type, None)
    is_far = name in ("mileage", "distance")
    usual = "mi" if is_far else names.units.get(measured) or _FIRST_UNITS.get(measured)
    if (
        usual
        and name not in names.sorts
        and _says(name, measured)
        and (value := _as(claim, claim.type, usual)) is not None
    ):
        return name, value, (claim.type, usual)
    return f"{name} in {claim.unit}", claim.value, (claim.type, claim.unit)


def _says(name: str, measured: str) -> bool:
    noun = name.removesuffix(" range").rpartition(" ")[2]
    implied = next((own for own, word in OF_A_THING.items() if word == noun), None)
    return implied == measured if implied else noun not in WORDS["measure-nouns"] or noun == measured


def _as(claim: Claim, kind: FacetType, unit: str | None) -> FacetValue | None:
    value = claim.value
    if kind != claim.type:
        if kind == "boolean" and claim.type == "number" and not claim.unit:
            return bool(value)
        return 0 if kind == "number" and not unit and value is False else None
    if isinstance(value, str | bool) or claim.unit == unit:
        return value
    if not claim.unit:
        # Only a key vouches that a bare number is in the usual unit: "Mileage: 84000".
        return value if claim.score >= KEY_SCORE and kind == "number" else None
    # Hertz beside gigahertz measure something else.
    ratio = convert(1, claim.unit, unit)
    return (
        convert(value, claim.unit, unit)
        if isinstance(ratio, int | float) and 1e-5 < abs(ratio) < 1e5
        else None
    )
