"""Adds the sellers' fields to a facet model, from the sample of listings that have them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from aspectmodels.core.attributes import Attributes
from aspectmodels.core.events import Facet
from aspectmodels.core.overrides import Overrides
from aspectmodels.facets.finder import FacetFinder, ranked
from aspectmodels.facets.induction import define
from aspectmodels.facets.listing import ParsedListing
from aspectmodels.facets.model import FacetModel
from aspectmodels.facets.schema import recast
from aspectmodels.facets.supervised.fields import Field
from aspectmodels.facets.supervised.learning import Filled, learn_attributes
from aspectmodels.facets.values import agree, key_name

# Reading fields is slow beside the rest, and a share needs no more listings than this.
_SURVEYED = 500
_TWIN_SHARE = 0.6
_FEW_LABELS = 30

Sample = Sequence[tuple[ParsedListing, Attributes]]


def with_attributes(model: FacetModel, sample: Sample, overrides: Overrides) -> FacetModel:
    learned = learn_attributes([Filled(own.document, own.pieces, fields) for own, fields in sample])
    if not learned.fields:
        return model
    model = replace(model, attributes=learned, twins=_twins(learned.fields, sample))
    finder, surveyed = FacetFinder(model, overrides), [listing for listing, _ in sample[:_SURVEYED]]
    best: dict[str, list[tuple[Facet, int]]] = defaultdict(list)
    for listing in surveyed:
        facets = finder.complete(listing.induced, listing, {})
        for name, facet in {facet.name: facet for facet in reversed(facets)}.items():
            best[name].append((facet, 1))
    definitions = {
        name: own for name, own in model.definitions.items() if name in best or name not in model.twins
    }
    for name in learned.fields.keys() & best.keys():
        definitions[name] = define(
            best[name], "attributes", len(best[name]) * model.listings // len(surveyed)
        )
    return replace(model, definitions=definitions)


def _twins(fields: Mapping[str, Field], sample: Sample) -> dict[str, str | None]:
    """The induced facets that say what a field says. With few labels, one backs the field's reader up."""
    asked, agreed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for listing, attributes in sample[:_SURVEYED]:
        best = {facet.name: facet for facet in reversed(ranked(listing.induced))}.values()
        for name in attributes.keys() & fields.keys():
            field = fields[name]
            values = field.given(attributes[name])
            for facet in best:
                is_alike = isinstance(facet.value, bool) == (field.type == "boolean")
                if is_alike and (own := recast(facet, name, (field.type, field.unit))):
                    asked[facet.name, name] += 1
                    agreed[facet.name, name] += any(agree(own.value, value) for value in values)
    twins: dict[str, str | None] = {key_name(name): None for name in fields}
    labels = Counter(name for _, attributes in sample for name in attributes)
    taken = set()
    for (source, name), count in sorted(agreed.items(), key=lambda vote: (-vote[1], vote[0])):
        share, field = count / (asked[source, name] + 0.5), fields[name]
        # "2" or "true" agrees with much by chance.
        is_distinct = (field.unit or not field.bare) and 3 * count >= min(labels[name], _SURVEYED)
        is_telling = key_name(name) == source or is_distinct
        if share >= _TWIN_SHARE and is_telling and name not in taken and not twins.get(source):
            twins[source] = name if len(sample) <= _FEW_LABELS else None
            taken.add(name)
    return twins
