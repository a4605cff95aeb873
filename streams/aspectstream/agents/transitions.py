"""What each work order does to a listing's row. docs/architecture.md has the same as a table."""

from aspectmodels.core.errors import BadRecordError
from aspectmodels.downloads import DownloadError
from aspectstream import topics
from aspectstream.agents.analysis import AnalysedListing
from aspectstream.agents.arrivals import Arrival
from aspectstream.agents.changes import Changes
from aspectstream.state.rows import Row, Stage, pack
from aspectstream.state.work import Op, Task
from aspectstream.topics import Outgoing, validations_topic
from aspectstream.wire.decoding import decode_listing

# None where there was nothing to analyse.
Result = AnalysedListing | BadRecordError | DownloadError | None


def needs_analysis(changes: Changes, task: Task, news: Arrival) -> bool:
    if task.value is None or news.kind != "stale":
        return news.kind == "version"
    row, op = changes.current(task), task.ticket.op
    return row is not None and (op is Op.AGAIN if row.waiting else op is not Op.LIVE)


def settle(changes: Changes, task: Task, news: Arrival, result: Result) -> None:
    changes.warn_if_scattered(task)
    if news.kind == "version":
        _take_version(changes, task, news, result)
    elif news.kind == "deletion":
        if changes.delete(task, news):
            _emit(changes, task, None)
    elif task.ticket.op is Op.DOUBT:
        _repeat(changes, task)
    else:
        changes.pass_over(task, news)
        if task.ticket.op is not Op.LIVE and (row := changes.current(task)):
            (_end_wait if row.waiting else _revisit)(changes, task, row, result)


def _take_version(changes: Changes, task: Task, news: Arrival, result: Result) -> None:
    assert result and task.value
    if isinstance(result, BadRecordError):
        changes.refuse(task, result)
    elif isinstance(result, DownloadError):
        changes.postpone(task, news, decode_listing(task.ticket.key, task.value).domain, pack({}))
    else:
        _emit(changes, task, result)
        changes.take(task, news, result.domain, result.stage, result.payload)
        changes.published.append(task.ticket.position.timestamp / 1000)
        changes.outcomes["processed"] += 1


def _repeat(changes: Changes, task: Task) -> None:
    if held := changes.held(task):
        if held.stage is Stage.DELETED:
            _emit(changes, task, None)
        changes.amend(task, stage=Stage.DOUBTFUL if held.live else held.stage)


def _end_wait(changes: Changes, task: Task, row: Row, result: Result) -> None:
    if isinstance(result, BadRecordError):
        changes.refuse(task, result)
        changes.amend(task, domain="", stage=Stage.EXPIRED, payload=b"", waiting=None)
    elif isinstance(result, AnalysedListing):
        _emit(changes, task, result)
        changes.amend(task, stage=result.stage, payload=result.payload, waiting=None)
        changes.outcomes["processed"] += 1


def _revisit(changes: Changes, task: Task, row: Row, result: Result) -> None:
    """A task about the version that the table already holds."""
    op = task.ticket.op
    if isinstance(result, DownloadError):
        return
    if isinstance(result, BadRecordError):
        changes.refuse(task, result)
        result = None
    if op is Op.EXPIRE:
        changes.amend(task, domain="", stage=Stage.EXPIRED, payload=b"")
    elif op in (Op.SPELL, Op.COUNT):
        if result and result.payload != row.payload:
            changes.amend(task, payload=result.payload)
    else:
        if result:
            _emit(changes, task, result)
            if row.refused:
                changes.amend(task, refused=False)
        # With no result its text is gone or refused, and asking again would not help.
        stage = result.stage if result else Stage.FINAL
        if op is Op.AGAIN or (stage != row.stage and not task.ticket.to_topic):
            changes.amend(task, stage=stage)


def _emit(changes: Changes, task: Task, result: AnalysedListing | None) -> None:
    """Both events and any document, or with no result their tombstones."""
    position, other = task.ticket.position, task.ticket.to_topic
    headers = [("source", b"%d:%d" % (position.partition, position.offset))] if result else None
    aspects, terms = (result.aspects, result.terms) if result else (None, None)
    (changes.copies if other else changes.outputs).extend(
        (
            Outgoing(other or topics.ASPECTS, task.id, aspects, headers),
            Outgoing(validations_topic(other) if other else topics.VALIDATIONS, task.id, terms, headers),
        )
    )
    if changes.context.settings.documents and not other:
        changes.outputs.append(
            Outgoing(topics.DOCUMENTS, task.id, result.document if result else None, headers)
        )
