"""The label agent: each label becomes evidence, a row of the formal contexts."""

from collections.abc import Sequence

from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import Label
from aspectmodels.learner import read_labels
from aspectstream.agents.commit import Changes, commit
from aspectstream.agents.guards import admit, isolated
from aspectstream.runtime.context import Context, Lane
from aspectstream.runtime.tenure import Offsets, Tenure
from aspectstream.state.rows import Stage, pack
from aspectstream.state.work import Op, Task
from aspectstream.topics import MAX_RECORD_BYTES
from aspectstream.wire.decoding import decode_label


async def keep_labels(
    context: Context, lane: Lane, tenure: Tenure, records: list[ConsumerRecord], ends: Offsets
) -> None:
    tasks, changes = [Task.of(record) for record in records], Changes(context, lane)
    labels = {
        index: decode_label(task.ticket.key, task.value)
        for index, task in enumerate(tasks)
        if task.value is not None and (changes.is_news(task) or task.ticket.op is Op.SPELL)
    }

    def read(labels: Sequence[Label]) -> list[bytes | BadRecordError]:
        return [_packed(evidence) for evidence in read_labels(context.serving.analyser, labels)]

    evidence = dict(
        zip(labels, await context.serving.run(isolated, read, list(labels.values())), strict=True)
    )
    domains = context.domains()
    for index, task in enumerate(tasks):
        op, news = task.ticket.op, changes.is_news(task)
        if op is Op.DOUBT and (held := changes.held(task)):
            changes.write(task, held.domain, held.stage, held.payload)
        elif news and task.value is None:
            changes.write(task, "", Stage.DELETED)
            changes.outcomes["deleted"] += 1
        elif index in labels and (news or (op is Op.SPELL and changes.current(task))):
            domain = labels[index].domain
            result = admit(domain, domains, context.settings.max_domains) or evidence[index]
            if isinstance(result, BadRecordError):
                changes.refuse(task, result)
            else:
                changes.write(task, domain, Stage.FINAL, result)
                changes.outcomes["processed"] += news
        elif op is Op.LIVE:
            changes.outcomes["superseded"] += 1
    await commit(changes, tenure, ends)


def _packed(evidence: object) -> bytes | BadRecordError:
    if len(payload := pack(evidence)) > MAX_RECORD_BYTES:
        return BadRecordError("record_too_large", "The label is too large to store. Split its text.")
    return payload
