"""What induction knows of one domain's facets. These types are stored in model files."""

from typing import Literal

from msgspec import Struct

from aspectmodels.core.events import FacetBasis, FacetType, FacetValue
from aspectmodels.facets.given.reading import GivenModel
from aspectmodels.facets.induced.lore import Lore

Sort = tuple[FacetType, str | None]


def list_kind(kind: FacetType) -> Literal["range", "dimensions"] | None:
    """What a facet's `kind` says: how to read a list of numbers."""
    return "range" if kind == "range" else "dimensions" if kind == "dimensions" else None


class Definition(Struct, frozen=True, omit_defaults=True):
    """`listings` of the sample have the facet. `values` are its commonest, each with its listings.

    `low` and `high` leave out a twentieth of a number's listings each.
    """

    type: FacetType
    basis: FacetBasis
    unit: str | None = None
    listings: int = 0
    values: tuple[tuple[FacetValue, int], ...] = ()
    low: int | float | None = None
    high: int | float | None = None


class Names(Struct, frozen=True):
    """The type and unit of each induced name, and the usual unit of each dimension.

    A sum below its name's floor is some other price: $50 a month is no rent.
    """

    sorts: dict[str, Sort] = {}
    units: dict[str, str] = {}
    settled: bool = False
    floors: dict[str, float] = {}


class Steered(Struct, frozen=True):
    """What the sample adds to a schema's facet: induced facets that say the same, and values like its own."""

    sources: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


class FacetModel(Struct, frozen=True):
    """`twins` are induced names that a sellers' field replaces, each with the field if it backs that up."""

    sample: int = 0
    definitions: dict[str, Definition] = {}
    lore: Lore = Lore()
    names: Names = Names()
    steered: dict[str, Steered] = {}
    given: GivenModel | None = None
    twins: dict[str, str | None] = {}
