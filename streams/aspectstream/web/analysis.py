"""Texts read by the serving model for someone to look at. Nothing is published or counted."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from aspectmodels.core.events import Aspect, Facet, Hypothesis, ModelRef, Validation
from aspectmodels.core.records import Listing
from aspectmodels.terms.reports.summary import describe
from aspectstream.web.host import Host
from aspectstream.web.turnstile import Turnstile

# The stream's batches take their turns between ours.
_BATCH_LISTINGS = 50


class Analysis(Struct, frozen=True):
    id: str | int
    domain: str
    lang: str
    text: str
    model: ModelRef
    aspects: tuple[Aspect, ...]
    validations: list[Validation]
    note: str | None
    facets: tuple[Facet, ...]


def in_words(hypotheses: Iterable[Hypothesis]) -> tuple[Hypothesis, ...]:
    return tuple(replace(each, attributes=tuple(map(describe, each.attributes))) for each in hypotheses)


class Analyst:
    def __init__(self, worker: Host) -> None:
        self._worker = worker
        self._turnstile = Turnstile(rest=2)

    async def analyse(self, listings: Sequence[Listing]) -> list[Analysis]:
        outcomes = []
        for start in range(0, len(listings), _BATCH_LISTINGS):
            async with self._turnstile.turn():
                outcomes += await self._worker.analyse(listings[start : start + _BATCH_LISTINGS])
        return [
            Analysis(
                listing.id,
                listing.domain,
                listing.lang,
                listing.text,
                outcome.aspects.model,
                outcome.aspects.aspects,
                [replace(each, hypotheses=in_words(each.hypotheses)) for each in outcome.terms.validations],
                outcome.aspects.note,
                outcome.aspects.facets or (),
            )
            for listing, outcome in zip(listings, outcomes, strict=True)
        ]
