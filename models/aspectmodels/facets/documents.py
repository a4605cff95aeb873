"""One flat document a listing, for a search index.

A field's name says its type and unit, so no other domain or later model can clash with an index's mapping.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from aspectmodels.core.events import AspectEvent, Facet
from aspectmodels.core.overrides import Overrides
from aspectmodels.core.records import Listing
from aspectmodels.facets.model import FacetModel, list_kind
from aspectmodels.facets.schema import recast
from aspectmodels.facets.supervised.fields import field_of
from aspectmodels.text.quantities import UNITS, convert, dimension

FlatDocument = dict[str, Any]

OWN_FIELDS = ("id", "domain", "text", "meta")
# A measure's metric unit and its US one, or the one that both use.
_BY_DIMENSION = {
    "length": ("cm", "in"),
    "area": ("sqm", "sqft"),
    "weight": ("kg", "lb"),
    "volume": ("l", "floz"),
    "power": ("W", "hp"),
    "temperature": ("°C", "°F"),
    "speed": ("km/h", "mph"),
    "torque": ("Nm", "lbft"),
    "pressure": ("kPa", "psi"),
    "storage": ("GB",),
    "voltage": ("V",),
    "charge": ("mAh",),
    "energy": ("Wh",),
    "frequency": ("Hz",),
    "duration": ("h",),
}
_BY_NAME = {"mileage": ("km", "mi"), "engine size": ("l",), "warranty": ("month",), "age": ("year",)}
_SIGNS = str.maketrans({"%": "percent", "°": "deg", "µ": "u"})


def _slug(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.translate(_SIGNS).lower())) or "unnamed"


_ENDINGS = tuple(f"_{_slug(word)}" for word in (*UNITS, "num", "min", "max", "text", *"123456789"))


def flat_document(
    listing: Listing, event: AspectEvent, model: FacetModel | None, overrides: Overrides
) -> FlatDocument:
    """The listing's facets. A field that its seller filled in replaces the facet of that name."""
    filled = [facet for facet in _filled(listing, model or FacetModel()) if overrides.wants(facet.name)]
    taken = {_slug(facet.name) for facet in filled}
    document: FlatDocument = {"id": str(listing.id), "domain": listing.domain, "text": listing.text}
    document |= {} if listing.meta is None else {"meta": listing.meta}
    answered = set()
    for facet in (*filled, *(own for own in event.facets or () if _slug(own.name) not in taken)):
        if isinstance(facet.value, str):
            document.setdefault(_text_field(facet.name), []).append(facet.value)
        elif facet.name not in answered:
            answered.add(facet.name)
            document.update(_fields(facet))
    return document


def _filled(listing: Listing, model: FacetModel) -> Iterator[Facet]:
    for name, values in listing.attributes.items():
        field = (model.attributes and model.attributes.fields.get(name)) or field_of([values])
        known = model.definitions.get(name)
        for value in field.given(values):
            facet = Facet(name, value, str(value), 0, 0, 1, "attributes", field.unit, list_kind(field.type))
            own = (
                recast(facet, name, (known.type, known.unit)) if known and known.basis != "induced" else None
            )
            yield own or facet


def _text_field(name: str) -> str:
    slug = _slug(name)
    is_taken = slug in OWN_FIELDS or slug.startswith("has_") or slug.endswith(_ENDINGS)
    return f"{slug}_text" if is_taken else slug


def _fields(facet: Facet) -> Iterator[tuple[str, bool | float]]:
    """Numbers are floats, or an index that guesses its mapping from a 2 would cut 2.5 short."""
    slug, value = _slug(facet.name), facet.value
    if isinstance(value, bool):
        yield f"has_{slug}" + "_flag" * f"has_{slug}".endswith(_ENDINGS), value
        return
    assert not isinstance(value, str)
    for unit in _units(facet):
        name, amount = f"{slug}_{_slug(unit or 'num')}", convert(value, facet.unit, unit)
        if isinstance(amount, tuple):
            ends = ("min", "max") if facet.kind == "range" else "123456789"
            yield from ((f"{name}_{end}", float(part)) for end, part in zip(ends, amount, strict=False))
        elif amount is not None:
            yield name + {"at_least": "_min", "at_most": "_max", None: ""}[facet.bound], float(amount)


def _units(facet: Facet) -> Iterable[str | None]:
    """The same for a name in every model. A unit that the user chose comes as well."""
    fixed = _BY_NAME.get(facet.name) or _BY_DIMENSION.get(dimension(facet.unit), ())
    fixed = fixed if fixed and facet.unit and convert(1, facet.unit, fixed[0]) is not None else ()
    return dict.fromkeys((*fixed, facet.unit)) if facet.basis != "induced" or not fixed else fixed
