"""What a correction would change, judged on a domain's sample before anything is stored."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from aspectmodels.aspects.overriding import Overrider
from aspectmodels.core.events import Aspect, Facet
from aspectmodels.core.records import Listing
from aspectmodels.storage.model import DomainModel
from aspectstream.state.corrections import Correction, corrected
from aspectstream.web.analysis import Analysis, Analyst

EXAMPLES = 3


class AspectName(Struct, frozen=True):
    """An aspect, without what it holds."""

    label: str
    text: str


class Comparison(Struct, frozen=True):
    """The aspects of one listing, or for a facet's correction its facets, that would go and come."""

    id: str
    lost: list[AspectName | Facet]
    gained: list[AspectName | Facet]


async def preview(
    correction: Correction, model: DomainModel, sample: list[tuple[Listing, Analysis]], analyst: Analyst
) -> tuple[int, list[Comparison]]:
    """How many of the sample would change, and a few of them."""
    new = corrected(model.overrides, [correction])
    if correction.kind == "head":
        before, after = Overrider(model.overrides), Overrider(new)
        touched = [
            (listing, own)
            for listing, own in sample
            if before.apply(list(own.aspects)) != after.apply(list(own.aspects))
        ]
    else:
        touched = [pair for pair in sample if any(facet.name == correction.name for facet in pair[1].facets)]
    if not (shown := touched[:EXAMPLES]):
        return 0, []
    # What induction learned for a rule that changes would hide the change.
    facets = model.facets and replace(
        model.facets,
        rules={name: own for name, own in model.facets.rules.items() if name != correction.into},
    )
    tried = await analyst.analyse([pair[0] for pair in shown], replace(model, overrides=new, facets=facets))
    examples = []
    for (listing, old), now in zip(shown, tried, strict=True):
        had, has = (_parts(correction, own) for own in (old, now))
        examples.append(
            Comparison(str(listing.id), [p for p in had if p not in has], [p for p in has if p not in had])
        )
    return len(touched), examples


def _parts(correction: Correction, analysis: Analysis) -> list[AspectName | Facet]:
    if correction.kind == "head":
        return list(_named(analysis.aspects))
    names = correction.name, correction.into
    return [replace(facet, basis="induced") for facet in analysis.facets if facet.name in names]


def _named(aspects: Iterable[Aspect]) -> Iterator[AspectName]:
    for aspect in aspects:
        yield AspectName(aspect.label, aspect.text)
        yield from _named(modifier.aspect for modifier in aspect.modifiers if modifier.aspect)
