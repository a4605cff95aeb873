"""Gives each induced name one type and one unit, and keeps rare names out of the index."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from aspectmodels.core.events import Facet, FacetBasis, FacetType, FacetValue
from aspectmodels.facets.given.fields import commonest
from aspectmodels.facets.induced.advert import Claim
from aspectmodels.facets.model import Names
from aspectmodels.text.quantities import convert, dimension

# With fewer listings than this, a name that the sample lacks may yet be common.
SETTLED_LISTINGS = 200
_MIN_LISTINGS, _MIN_SHARE, _MIN_KIND_SHARE = 3, 0.004, 0.08
_DOMAIN_KINDS = frozenset({"flavour", "use", "form", "pattern", "audience", "size"})
# Until a domain shows its own. Any other dimension keeps the unit that is written.
_FIRST_UNITS = {
    "length": "in",
    "area": "sqft",
    "weight": "lb",
    "volume": "l",
    "storage": "GB",
    "frequency": "GHz",
    "duration": "month",
    "power": "W",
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
    sorts: dict[str, tuple[FacetType, str | None]] = {}
    for name, own in sorted(counts.items()):
        for rank, sort in enumerate(
            sorted(own, key=lambda sort: (-own[sort] * _weight(written[name, sort][0]), sort))
        ):
            claims = written[name, sort]
            needed = 1 if any(claim.standing == "general" for claim in claims) else least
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
    return Names(sorts, {measured: commonest(own) or "" for measured, own in units.items()}, is_settled)


def _weight(claim: Claim) -> int:
    """ "Memory" is better a number of gigabytes than true."""
    return 1 if claim.type == "boolean" else 4 if claim.standing == "general" else 1


def _is_filter(claims: Sequence[Claim]) -> bool:
    """Words that hardly ever repeat are prose, unless they are codes."""
    texts = [claim.value for claim in claims if isinstance(claim.value, str)]
    return len(set(texts)) <= 0.7 * len(texts) or 2 * sum(
        " " not in own and not own.isalpha() for own in texts
    ) > len(texts)


def named(claims: Iterable[Claim], names: Names, text: str) -> Iterator[Facet]:
    for claim in claims:
        for name in (claim.name, f"{claim.name} {_sort(claim)}"):
            if (sort := names.sorts.get(name)) and (value := _as(claim, *sort)) is not None:
                yield facet(claim, name, value, sort, text)
                break
        else:
            if claim.standing != "common" or (claim.unit and not names.settled):
                yield _new(claim, names, text)


def _new(claim: Claim, names: Names, text: str) -> Facet:
    """The name says the dimension where another sort could come to have it, and the unit if none converts."""
    name, measured = claim.name, dimension(claim.unit)
    if name in names.sorts or (claim.standing != "general" and not claim.unit) or name == "size":
        name += f" {_sort(claim)}" * (name != "size" or not claim.unit or name in names.sorts)
    usual = (
        "mi"
        if claim.name in ("mileage", "distance")
        else names.units.get(measured) or _FIRST_UNITS.get(measured)
    )
    if (
        claim.unit
        and usual
        and (value := _as(claim, claim.type, usual)) is not None
        and name not in names.sorts
    ):
        return facet(claim, name, value, (claim.type, usual), text)
    is_odd = claim.unit and (usual or name in names.sorts)
    return facet(
        claim, f"{name} in {claim.unit}" if is_odd else name, claim.value, (claim.type, claim.unit), text
    )


def _as(claim: Claim, kind: FacetType, unit: str | None) -> FacetValue | None:
    value = claim.value
    if kind == claim.type:
        if isinstance(value, str | bool) or claim.unit == unit:
            return value
        return convert(value, claim.unit, unit) if claim.unit else value if claim.score >= 0.9 else None
    if claim.unit is None and kind == "boolean" and claim.type == "number":
        return bool(value)
    return 0 if kind == "number" and not unit and value is False else None


def facet(
    claim: Claim,
    name: str,
    value: FacetValue,
    sort: tuple[FacetType, str | None],
    text: str,
    basis: FacetBasis = "induced",
) -> Facet:
    kind, unit = sort
    return Facet(
        name,
        value,
        text[claim.start : claim.end],
        claim.start,
        claim.end,
        round(claim.score, 3),
        basis,
        unit,
        kind if kind == "range" or kind == "dimensions" else None,
        claim.bound if kind == "number" else None,
    )
