"""What model versions hold, worked out off the event loop and kept for the next request."""

import asyncio

from aiohttp import web
from msgspec import Struct

from aspectmodels.storage.model import DomainModel
from aspectmodels.terms.reports.summary import CandidateSummary, candidates
from aspectmodels.vocabulary import HeadEntry, ModelDiff, diff, vocabulary
from aspectstream.cluster.client import Cluster
from aspectstream.web.overview import Monitor
from aspectstream.web.rate_limiter import RateLimiter
from aspectstream.web.recent import Recent
from aspectstream.web.requests import query_of
from aspectstream.web.responses import RequestError

_REPORTS_KEPT = 3


class ModelQuery(Struct):
    domain: str
    version: int | None = None


class ModelReport(Struct, frozen=True):
    version: int
    model: DomainModel
    heads: dict[str, HeadEntry]
    candidates: dict[str, CandidateSummary]


class Reports:
    def __init__(self, cluster: Cluster, monitor: Monitor) -> None:
        self._cluster = cluster
        self._monitor = monitor
        self._limiter = RateLimiter(rest=2)
        self._kept: Recent[tuple[str, int], ModelReport] = Recent(_REPORTS_KEPT)

    def version(self, query: ModelQuery) -> int:
        """The one asked for, or else the one that serves."""
        domain = self._monitor.overview().status.domains.get(query.domain)
        if domain is None:
            raise RequestError(404, "not_found", "There is no such domain. /api/overview lists them.")
        return domain.model if query.version is None else query.version

    async def asked(self, request: web.Request) -> ModelReport:
        query = query_of(request, ModelQuery)
        return await self.of(query.domain, self.version(query))

    async def of(self, domain: str, version: int) -> ModelReport:
        if version not in (entry.version for entry in self._cluster.versions(domain)):
            raise RequestError(404, "not_found", "There is no such model. /api/models lists those kept.")
        for removed in [key for key in self._kept if not self._cluster.versions(key[0])]:
            del self._kept[removed]
        async with self._limiter.acquire():
            report = self._kept.get((domain, version))
            if report is None:
                report = await asyncio.to_thread(_report, version, await self._cluster.model(domain, version))
            return self._kept.keep((domain, version), report)

    async def changes(self, domain: str, since: int, version: int) -> ModelDiff:
        old, new = await self.of(domain, since), await self.of(domain, version)
        async with self._limiter.acquire():
            return await asyncio.to_thread(diff, old.model, new.model)


def _report(version: int, model: DomainModel) -> ModelReport:
    heads = {head.label: head for head in vocabulary(model)}
    return ModelReport(version, model, heads, {each.term: each for each in candidates(model.terms)})
