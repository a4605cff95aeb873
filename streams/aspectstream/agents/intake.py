"""Intake: refuse what is unusable, and re-key the rest by id.

A listing then counts once, whatever key and partitioner its producer used.
"""

from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadRecordError
from aspectstream import faults
from aspectstream.runtime.context import Context, Lane
from aspectstream.runtime.tenure import Offsets, Tenure
from aspectstream.state.versions import Position
from aspectstream.state.work import Op, Ticket, order
from aspectstream.wire.dead_letters import Refusal
from aspectstream.wire.decoding import identify


async def take_in(
    context: Context, lane: Lane, tenure: Tenure, records: list[ConsumerRecord], ends: Offsets
) -> None:
    messages, epoch = [], tenure.epochs[lane.source]
    for record in records:
        try:
            id, _, revision = identify(lane.source, record, context.settings.version_field)
        except BadRecordError as error:
            refusal = Refusal(error.reason, error.message, record.topic, record.partition, record.offset)
            messages.append(refusal.letter(record.key, record.value))
            context.metrics.count_dead_letter(lane.source, error.reason)
        else:
            ticket = Ticket(Op.LIVE, Position.of(record), record.key, epoch=epoch, revision=revision)
            messages.append(order(lane.work, id, ticket, record.value))
    await context.cluster.send(messages)
    faults.reach("intake-forwarded")
    await tenure.commit(ends)
