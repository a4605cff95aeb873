"""The analysis agent: each listing becomes two events and a row of the listings table."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadModelError, BadRecordError
from aspectstream import topics
from aspectstream.agents.analysis import AnalysedListing, extract, recount, respell
from aspectstream.agents.commit import Changes, commit
from aspectstream.agents.guards import admit, isolated
from aspectstream.cluster import model_store
from aspectstream.runtime.context import Context, Lane
from aspectstream.runtime.tenure import Offsets, Tenure
from aspectstream.state.rows import Row, Stage, unpack
from aspectstream.state.work import Op, Task
from aspectstream.topics import Outgoing, validations_topic
from aspectstream.wire.decoding import decode_listing

# So much takes about a tenth of a second to analyse.
BRIEF_BYTES = 32_000

Results = dict[int, AnalysedListing | BadRecordError]


class ListingAgent:
    def __init__(self) -> None:
        self._orthographies: dict[str, tuple[tuple[int, ...], dict[str, str]]] = {}

    async def __call__(
        self, context: Context, lane: Lane, tenure: Tenure, records: list[ConsumerRecord], ends: Offsets
    ) -> None:
        tasks, changes = [Task.of(record) for record in records], Changes(context, lane)
        if any(task.ticket.op is Op.EMIT for task in tasks):
            # The replay's model was published before these tasks were.
            await context.cluster.sync()
            await context.serving.refresh()
        results = await self._analyse(context, changes, tasks)
        for index, task in enumerate(tasks):
            _settle(changes, task, results.get(index))
        _measure(context, results)
        await commit(changes, tenure, ends)

    async def _analyse(self, context: Context, changes: Changes, tasks: list[Task]) -> Results:
        """Analyse what may matter, going by the stored rows. `_settle` then decides, task by task."""
        results: Results = {}
        groups: dict[tuple[Op, str, tuple[int, ...]], dict[int, Any]] = defaultdict(dict)
        domains = context.domains()
        brief = sum(len(task.value or b"") for task in tasks) <= BRIEF_BYTES
        for index, task in enumerate(tasks):
            op, news, current = task.ticket.op, changes.is_news(task), changes.current(task)
            if task.value is None or not (news or (current and op is not Op.LIVE)):
                continue
            listing = decode_listing(task.ticket.key, task.value)
            if news and (refusal := admit(listing.domain, domains, context.settings.max_domains)):
                results[index] = refusal
            elif op is Op.SPELL and current:
                groups[op, "", ()][index] = (listing, current.payload)
            else:
                kind = op if op is Op.COUNT else Op.LIVE
                groups[kind, listing.domain, task.ticket.orthography][index] = listing
        for group, items in groups.items():
            if analyse := await self._method(context, *group):
                analysed = await context.serving.run(isolated, analyse, list(items.values()), brief=brief)
                results.update(zip(items, analysed, strict=True))
        return results

    async def _method(
        self, context: Context, op: Op, domain: str, chunks: tuple[int, ...]
    ) -> Callable[[Any], Any] | None:
        if op is Op.SPELL:
            return respell
        if op is Op.LIVE:
            return partial(extract, context.serving[domain])
        if self._orthographies.get(domain, ((),))[0] != chunks:
            try:
                packed = await model_store.read_chunks(context.cluster, chunks)
            except BadModelError:
                # A later replay has replaced it, and will count these listings itself.
                return None
            self._orthographies[domain] = chunks, unpack(packed, dict[str, str])
        return partial(
            recount, context.serving.analyser, self._orthographies[domain][1], context.settings.preset
        )


def _settle(changes: Changes, task: Task, result: AnalysedListing | BadRecordError | None) -> None:
    op = task.ticket.op
    if changes.is_news(task):
        _take_version(changes, task, result)
    elif op is Op.LIVE:
        changes.outcomes["superseded"] += 1
    elif op is Op.DOUBT and (held := changes.held(task)):
        if held.stage is Stage.DELETED:
            _emit(changes, task, None, None)
        changes.write(task, held.domain, Stage.DOUBTFUL if held.live else held.stage, held.payload)
    elif current := changes.current(task):
        _revisit(changes, task, current, result)


def _take_version(changes: Changes, task: Task, result: AnalysedListing | BadRecordError | None) -> None:
    if task.value is None:
        _emit(changes, task, None, None)
        changes.write(task, "", Stage.DELETED)
        changes.outcomes["deleted"] += 1
    elif isinstance(result, BadRecordError):
        changes.refuse(task, result)
    elif result is None or not result.aspects:
        # Older than the stored row, yet newer than one in this slice: clocks disagree between partitions.
        changes.outcomes["superseded"] += 1
    else:
        _emit(changes, task, result.aspects, result.terms)
        changes.write(task, result.domain, result.stage, result.payload)
        changes.published.append(task.ticket.position.timestamp / 1000)
        changes.outcomes["processed"] += 1


def _revisit(changes: Changes, task: Task, row: Row, result: AnalysedListing | BadRecordError | None) -> None:
    """A task about the version that the table already holds."""
    op = task.ticket.op
    if isinstance(result, BadRecordError):
        changes.refuse(task, result)
        result = None
    if op is Op.EXPIRE:
        changes.write(task, "", Stage.EXPIRED)
    elif op in (Op.SPELL, Op.COUNT):
        if result and result.payload != row.payload:
            changes.write(task, row.domain, row.stage, result.payload)
    else:
        if result:
            _emit(changes, task, result.aspects, result.terms)
        # With no result its text is gone or refused, and asking again would not help.
        stage = result.stage if result else Stage.FINAL
        if op is Op.AGAIN or (stage != row.stage and not task.ticket.to_topic):
            changes.write(task, row.domain, stage, row.payload)


def _emit(changes: Changes, task: Task, aspects: bytes | None, terms: bytes | None) -> None:
    position, other = task.ticket.position, task.ticket.to_topic
    headers = [("source", b"%d:%d" % (position.partition, position.offset))] if aspects else None
    changes.outputs += (
        Outgoing(other or topics.ASPECTS, task.id, aspects, headers),
        Outgoing(validations_topic(other) if other else topics.VALIDATIONS, task.id, terms, headers),
    )


def _measure(context: Context, results: Results) -> None:
    by_domain: dict[str, list[AnalysedListing]] = defaultdict(list)
    for result in results.values():
        if isinstance(result, AnalysedListing) and result.aspects:
            by_domain[result.domain].append(result)
    for domain, analyses in by_domain.items():
        context.metrics.count_analysis(
            domain,
            listings=len(analyses),
            without_aspects=sum(analysis.bare for analysis in analyses),
            heads=sum(analysis.heads for analysis in analyses),
            unknown_heads=sum(analysis.unknown_heads for analysis in analyses),
        )
