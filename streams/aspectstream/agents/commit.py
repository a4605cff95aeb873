"""The commit order, which makes every record end in an output at least once and count exactly once."""

import logging
from collections import Counter
from dataclasses import dataclass, field

from aspectmodels.core.errors import BadRecordError
from aspectstream import faults
from aspectstream.metrics import RecordOutcome
from aspectstream.runtime.context import Context, Lane
from aspectstream.runtime.tenure import Fenced, Offsets, Tenure
from aspectstream.state.rows import Row, Stage, encode
from aspectstream.state.work import Op, Task, Ticket, order
from aspectstream.topics import Outgoing
from aspectstream.wire.dead_letters import Refusal

log = logging.getLogger(__name__)


@dataclass
class Changes:
    """What a slice of tasks comes to. `rows` holds the last row of each id, by partition."""

    context: Context
    lane: Lane
    outputs: list[Outgoing] = field(default_factory=list)
    rows: dict[int, dict[bytes, Row]] = field(default_factory=dict)
    published: list[float] = field(default_factory=list)
    outcomes: Counter[RecordOutcome] = field(default_factory=Counter)
    stored: dict[bytes, Row | None] = field(default_factory=dict)

    def held(self, task: Task) -> Row | None:
        """The id's row, with this slice's changes so far."""
        if row := self.rows.get(task.partition, {}).get(task.id):
            return row
        if task.id not in self.stored:
            self.stored[task.id] = self.lane.partitions[task.partition].get(task.id)
        return self.stored[task.id]

    def is_news(self, task: Task) -> bool:
        """Whether it brings a version that the table lacks."""
        held = self.held(task)
        return task.ticket.op in (Op.LIVE, Op.SPELL) and (
            not held or task.ticket.position.supersedes(held.position)
        )

    def current(self, task: Task) -> Row | None:
        """The id's row, if the task is about its live version."""
        held = self.held(task)
        return held if held and held.live and held.position == task.ticket.position else None

    def write(self, task: Task, domain: str, stage: Stage, payload: bytes = b"") -> None:
        held = self.held(task)
        position = held.position if held and task.ticket.op is Op.DOUBT else task.ticket.position
        sequence = max(task.sequence, held.sequence if held else 0)
        self.rows.setdefault(task.partition, {})[task.id] = Row(sequence, position, domain, stage, payload)

    def refuse(self, task: Task, error: BadRecordError) -> None:
        position, topic = task.ticket.position, self.context.topic(self.lane.source)
        refusal = Refusal(error.reason, error.message, topic, position.partition, position.offset)
        self.outputs.append(refusal.letter(task.ticket.key, task.value))
        self.context.metrics.count_dead_letter(self.lane.source, error.reason)


async def commit(changes: Changes, tenure: Tenure, ends: Offsets) -> None:
    context, lane = changes.context, changes.lane
    changelog = [
        Outgoing(lane.changelog, id, encode(row), None, number)
        for number, rows in changes.rows.items()
        for id, row in rows.items()
    ]
    faults.reach("analysed")
    await tenure.confirm()
    try:
        faults.reach("sending")
        # Outputs first: a row in the changelog then proves that its events are out.
        await context.cluster.send(changes.outputs)
        context.metrics.observe_latencies(changes.published)
        faults.reach("outputs-acked")
        await tenure.confirm()
        offsets = await context.cluster.send(changelog)
        faults.reach("changelog-acked")
        for number, rows in changes.rows.items():
            lane.partitions[number].apply(rows.items())
        faults.reach("memory-updated")
        await tenure.commit(ends)
    except Fenced:
        await _confess(changes)
        raise
    for message, offset in zip(changelog, offsets, strict=True):
        assert message.partition is not None
        lane.partitions[message.partition].restored = offset + 1
    for outcome, count in changes.outcomes.items():
        context.metrics.count_records(lane.source, outcome, count)
    faults.reach("committed")


async def _confess(changes: Changes) -> None:
    """Our writes may have landed after the new owner's. Have it write the truth about these ids again."""
    ids = changes.stored.keys()
    log.warning("Lost partitions while writing about %d ids; their new owner will repeat them.", len(ids))
    await changes.context.cluster.send(order(changes.lane.work, id, Ticket(Op.DOUBT)) for id in ids)
