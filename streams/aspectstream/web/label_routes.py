"""The API's routes that list, publish and withdraw labels, and say what they changed."""

from collections.abc import Callable
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Meta, Struct
from msgspec.structs import asdict

from aspectmodels.core.records import MAX_TERM_CHARS, parse_id, parse_label
from aspectmodels.storage.model import DomainModel
from aspectstream.cluster.client import Cluster
from aspectstream.web.analysis import Analyst
from aspectstream.web.effects import compare
from aspectstream.web.label_book import LabelBook, LabelQuery, StoredLabel, disagreeing, page_of
from aspectstream.web.mentions import MentionSampler
from aspectstream.web.recent import Recent
from aspectstream.web.reports import ModelQuery, Reports
from aspectstream.web.requests import checked, json_of, query_of
from aspectstream.web.responses import RequestError, reply

MAX_CONTRADICTIONS = 10
MAX_CONTRADICTING = 6
MAX_EFFECT_TERMS = 20
_BASELINES_KEPT = 3


class WithdrawalForm(Struct, forbid_unknown_fields=True):
    id: str | int


class EffectForm(Struct, forbid_unknown_fields=True):
    domain: str
    since: int
    terms: Annotated[
        list[Annotated[str, Meta(max_length=MAX_TERM_CHARS)]], Meta(max_length=MAX_EFFECT_TERMS)
    ] = []


class LabelRoutes:
    def __init__(
        self, cluster: Cluster, reports: Reports, analyst: Analyst, mentions: MentionSampler, book: LabelBook
    ) -> None:
        self._cluster = cluster
        self._reports = reports
        self._analyst = analyst
        self._mentions = mentions
        self._book = book
        self._baselines: Recent[tuple[str, int], DomainModel] = Recent(_BASELINES_KEPT)

    def routes(self, live: Callable[[Handler], Handler]) -> list[web.RouteDef]:
        return [
            web.get("/api/labels", live(self.labels)),
            web.get("/api/contradictions", live(self.contradictions)),
            web.post("/api/labels", live(self.publish)),
            web.post("/api/change-label", live(self.change)),
            web.post("/api/withdraw-label", live(self.withdraw)),
            web.post("/api/label-effect", live(self.effect)),
        ]

    async def labels(self, request: web.Request) -> web.Response:
        query = query_of(request, LabelQuery)
        self._reports.version(ModelQuery(query.domain))
        labels, settled = await self._book.read()
        return reply(asdict(page_of(labels.values(), query)) | {"complete": settled})

    async def contradictions(self, request: web.Request) -> web.Response:
        """By the newest model, which has the newest labels even under a pin."""
        domain, term = query_of(request, ModelQuery).domain, request.query.get("term")
        self._reports.version(ModelQuery(domain))
        version = self._newest(domain)
        candidates = (await self._reports.of(domain, version)).candidates.values() if version else ()
        labels, _ = await self._book.read()
        found = [
            {"term": own.term, "labels": live[:MAX_CONTRADICTING], "total": len(live)}
            for own in candidates
            if not term or own.term == term
            for ids in own.contradictions
            if (live := disagreeing(ids, labels))
        ]
        return reply({"contradictions": found[:MAX_CONTRADICTIONS], "total": len(found)})

    async def publish(self, request: web.Request) -> web.Response:
        record = checked(await json_of(request), dict)
        label = parse_label(record)
        since = self._newest(self._cluster.router().domain_of(label))
        await self._cluster.publish_label(record)
        return reply({"id": label.id, "since": since})

    async def change(self, request: web.Request) -> web.Response:
        """A page that is out of date must not bring a withdrawn label back."""
        await self._live(parse_label(checked(await json_of(request), dict)).id)
        return await self.publish(request)

    async def withdraw(self, request: web.Request) -> web.Response:
        id = parse_id(checked(await json_of(request), WithdrawalForm).id)
        since = self._newest((await self._live(id)).domain)
        await self._cluster.withdraw_label(id)
        return reply({"id": id, "since": since})

    async def effect(self, request: web.Request) -> web.Response:
        form = checked(await json_of(request), EffectForm)
        domain, baseline = form.domain, await self._baseline(form.domain, form.since)
        if not await self._book.learned(domain):
            return reply({"learned": False})
        version = self._newest(domain)
        later = [entry for entry in self._cluster.versions(domain) if entry.version > form.since]
        mentions = await self._mentions.with_reviewed(domain, form.terms)
        listings = [mention.listing for mention in mentions]
        before = await self._analyst.analyse(listings, baseline)
        after = await self._analyst.analyse(listings, (await self._reports.of(domain, version)).model)
        only_labels = all(entry.origin == "labels" for entry in later)
        about = {"learned": True, "version": version, "only_labels": only_labels}
        return reply(about | asdict(compare(mentions, before, after)))

    async def _baseline(self, domain: str, version: int) -> DomainModel:
        """Held from the first question on, since steady labelling makes models enough to prune it."""
        if (model := self._baselines.get((domain, version))) is None:
            if version not in (entry.version for entry in self._cluster.versions(domain)):
                raise RequestError(404, "not_found", "The model from before the labels is no longer kept.")
            model = (await self._reports.of(domain, version)).model
        return self._baselines.keep((domain, version), model)

    async def _live(self, id: str | int) -> StoredLabel:
        labels, _ = await self._book.read()
        if (label := labels.get(str(id))) is None:
            raise RequestError(404, "not_found", "No label has this id. It may have been withdrawn already.")
        return label

    def _newest(self, domain: str) -> int:
        return latest.version if (latest := self._cluster.catalogue.latest(domain)) else 0
