"""The API's route for the Quality page. It answers at once with what is known, and measures the rest."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Struct
from msgspec.structs import replace

from aspectmodels.core.errors import AspectError
from aspectmodels.core.presets import ASPECT_LANGUAGE
from aspectmodels.core.records import FacetExample
from aspectmodels.evaluation.report import FacetError
from aspectstream.cluster import model_store
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.newest import sample_listings
from aspectstream.cluster.status import live_workers
from aspectstream.state.catalogue import Version
from aspectstream.state.control import RowTally
from aspectstream.topics import LABELS_WORK, LISTINGS_WORK
from aspectstream.web import quality_job
from aspectstream.web.label_book import LabelBook
from aspectstream.web.quality_job import VersionQuality
from aspectstream.web.recent import Recent
from aspectstream.web.reports import ModelQuery, Reports
from aspectstream.web.requests import query_of
from aspectstream.web.responses import reply

VERSIONS_SHOWN = 5
RETRY_SECONDS = 15
# The sample is drawn again once this share of the domain has changed.
_DRIFT = 0.2
_DOMAINS_KEPT, _RESULTS_KEPT = 4, 16

log = logging.getLogger(__name__)


class Reviewed(Struct, frozen=True):
    """Listings that were drawn at random, others that were reviewed whole, and those with `corrections`."""

    random: int
    chosen: int
    corrections: int


class Quality(Struct, frozen=True):
    """`errors` are of `version`. Until it is `done`, `results` may be missing, or of earlier examples."""

    version: int
    serving: int
    kept: list[int]
    reviewed: Reviewed
    sample: int
    results: list[VersionQuality]
    errors: list[FacetError]
    done: bool
    failure: str | None


@dataclass
class _Domain:
    """`labels` and `listings` are the tallies as of the `examples` and the `texts`.

    `results` are by a version's key. Those that are `fresh` are of the present examples and texts.
    """

    labels: RowTally | None = None
    examples: list[FacetExample] = field(default_factory=list)
    listings: RowTally | None = None
    texts: list[str] = field(default_factory=list)
    results: dict[str, VersionQuality] = field(default_factory=dict)
    fresh: set[str] = field(default_factory=set)
    failure: str | None = None
    retry_at: float = 0.0

    def keep(self, shown: Sequence[Version]) -> None:
        """The results that were last shown."""
        for entry in shown:
            if entry.key in self.results:
                self.results[entry.key] = self.results.pop(entry.key)
        self.results = dict(list(self.results.items())[-_RESULTS_KEPT:])
        self.fresh.intersection_update(self.results)


def shown_versions(kept: Sequence[Version], *wanted: int) -> list[Version]:
    """The `wanted` ones first, and then others from the newest to the oldest, evenly apart."""
    steps = (round((len(kept) - 1) * n / (VERSIONS_SHOWN - 1)) for n in reversed(range(VERSIONS_SHOWN)))
    first = [entry for number in wanted for entry in kept if entry.version == number]
    return list({entry.key: entry for entry in (*first, *(kept[at] for at in steps if kept))}.values())


class QualityRoutes:
    """One process measures at a time, and only while someone asks."""

    def __init__(self, cluster: Cluster, reports: Reports, book: LabelBook) -> None:
        self._cluster, self._reports, self._book = cluster, reports, book
        self._domains: Recent[str, _Domain] = Recent(_DOMAINS_KEPT)
        self._measuring: asyncio.Task[None] | None = None

    def routes(self, live: Callable[[Handler], Handler]) -> list[web.RouteDef]:
        return [web.get("/api/quality", live(self.quality))]

    async def close(self) -> None:
        if self._measuring:
            self._measuring.cancel()
            await asyncio.wait([self._measuring])

    async def quality(self, request: web.Request) -> web.Response:
        query = query_of(request, ModelQuery)
        serving, state = self._reports.version(ModelQuery(query.domain)), await self._state(query.domain)
        refused = {key for worker in live_workers(self._cluster.board) for key in worker.refused}
        kept = [entry for entry in self._cluster.versions(query.domain) if entry.key not in refused]
        numbers = [entry.version for entry in kept]
        # A page may stay open on a version until that is no longer kept.
        version = query.version if query.version in numbers else serving
        shown = shown_versions(kept, version, serving)
        state.keep(shown)
        stale = [entry for entry in shown if entry.key not in state.fresh]
        if stale and (not self._measuring or self._measuring.done()) and state.retry_at <= time.monotonic():
            self._measuring = asyncio.create_task(self._attempt(query.domain, state, stale))
        known = {own.version: own for entry in shown if (own := state.results.get(entry.key))}
        whole = [own for own in state.examples if own.only is None]
        random = sum(own.random for own in whole)
        reviewed = Reviewed(random, len(whole) - random, len(state.examples) - len(whole))
        results = [replace(known[number], errors=[]) for number in sorted(known)]
        errors = known[version].errors if version in known else []
        about = version, serving, numbers, reviewed, len(state.texts)
        return reply(Quality(*about, results, errors, not stale, state.failure))

    async def _state(self, domain: str) -> _Domain:
        state = self._domains.keep(domain, self._domains.get(domain, _Domain()))
        labels, listings = (self._tally(domain, topic) for topic in (LABELS_WORK, LISTINGS_WORK))
        if labels != state.labels:
            stored, _ = await self._book.read()
            examples = [own.example for own in stored.values() if own.domain == domain and own.example]
            if examples != state.examples:
                state.examples, state.fresh = examples, set()
            state.labels = labels
        if state.listings and abs(listings.changes - state.listings.changes) > _DRIFT * listings.rows:
            state.listings, state.fresh = None, set()
        return state

    def _tally(self, domain: str, topic: str) -> RowTally:
        return self._cluster.board.tallies(topic).get(domain, RowTally())

    async def _attempt(self, domain: str, state: _Domain, versions: Sequence[Version]) -> None:
        try:
            await self._measure(domain, state, versions)
        except Exception as error:
            if not isinstance(error, AspectError):
                log.exception("Cannot measure the quality of '%s'", domain)
            cause = error if isinstance(error, AspectError) else "The worker's log has the cause."
            state.failure = f"The versions could not be measured. {cause}"
            state.retry_at = time.monotonic() + RETRY_SECONDS

    async def _measure(self, domain: str, state: _Domain, versions: Sequence[Version]) -> None:
        cluster = self._cluster
        if state.listings is None:
            tally, sample = self._tally(domain, LISTINGS_WORK), await sample_listings(cluster, domain)
            state.listings, state.texts = tally, [own.text for own in sample if own.lang == ASPECT_LANGUAGE]
        fresh, examples = state.fresh, state.examples
        models = {entry.version: await model_store.read_bytes(cluster, entry) for entry in versions}
        keys = {entry.version: entry.key for entry in versions}
        job = quality_job.Job(domain, models, examples, state.texts, cluster.settings.spacy_model)
        async with aclosing(quality_job.run(job)) as results:
            async for result in results:
                state.results[keys[result.version]], state.failure = result, None
                fresh.add(keys[result.version])
                # With other examples or texts, the rest would be out of date before they were made.
                if fresh is not state.fresh:
                    return
