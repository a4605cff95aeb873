"""What each worker does for the partitions that it owns, beside its agents."""

import asyncio
import copy
import logging
import time
from contextlib import closing

from msgspec.structs import replace

from aspectstream import faults, topics
from aspectstream.agents.refresh import freshness, outdated
from aspectstream.agents.sources import again, read_sources
from aspectstream.cluster.status import CONSUMED
from aspectstream.kafka import clients
from aspectstream.runtime.context import Context
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import post
from aspectstream.state.control import (
    Answer,
    Flush,
    Incarnation,
    Newest,
    Poll,
    Report,
    Request,
    RowTally,
    Snapshot,
    TableLoss,
)
from aspectstream.state.partition import WRITE_KEYS, Partition
from aspectstream.state.rows import Row, Stage
from aspectstream.state.work import Op, Ticket, order
from aspectstream.topics import Outgoing

REPORT_SECONDS = 0.2
SWEEP_SECONDS = 0.25
SWEEP_ROWS = 1000
STEP_SECONDS = 0.005

log = logging.getLogger(__name__)


async def check_tables(context: Context) -> None:
    """Before the first report, see whether the changelogs or the board have lost what the other remembers."""
    cluster = context.cluster
    await cluster.sync()
    for lane in context.lanes:
        epoch = max((partition.epoch for partition in lane.partitions.values()), default=0)
        if epoch > cluster.board.epoch(lane.source):
            # Or every record to come would be taken for one of an earlier topic.
            await cluster.send([post(lane.source, Incarnation(None, epoch))])
        for number, partition in lane.partitions.items():
            last = cluster.board.all(Report).get(f"{lane.work}/{number}")
            if last and partition.restored < max(last.logged, bool(last.domains)):
                log.error(
                    "The topic '%s' has lost rows. Run `aspectstream replay`.", context.topic(lane.changelog)
                )
                replay = cluster.replay()
                await cluster.send([post(lane.changelog, TableLoss(replay.id if replay else None))])
                break


async def report(context: Context, tenure: Tenure) -> None:
    """Offsets are committed here, for all agents at once, so that no slice waits for a commit."""
    while True:
        if tenure.committed != tenure.positions:
            await tenure.commit()
        await post_reports(context, tenure)
        await asyncio.sleep(REPORT_SECONDS)


async def post_reports(context: Context, tenure: Tenure) -> None:
    """Those that differ from the board's, which also undoes a former owner's late report."""
    tables = {lane.work: lane.partitions for lane in context.lanes}
    posted = context.cluster.board.all(Report)
    messages = []
    for topic in CONSUMED:
        for number in tenure.partitions(context.topic(topic)):
            position = tenure.committed[context.cluster.partition(topic, number)]
            if topic in tables:
                table = tables[topic][number]
                current = Report(position, table.tallies, logged=table.restored)
                if topic == topics.LISTINGS_WORK:
                    current = replace(
                        current,
                        fresh=freshness(context, table),
                        outdated=outdated(context, table),
                        unreachable=table.unreachable(),
                    )
            else:
                current = Report(position, epoch=tenure.epochs[topic])
            if posted.get(name := f"{topic}/{number}") != current:
                messages.append(post(name, current))
    if messages:
        await tenure.confirm()
        await context.cluster.send(messages)


async def answer(context: Context, tenure: Tenure) -> None:
    """Write the frequency tables that the leader asks for, and say where listings came from."""
    cluster, partitions = context.cluster, context.listings.partitions
    while True:
        notes = []
        for domain, flush in list(cluster.board.all(Flush).items()):
            for number, partition in partitions.items():
                last = cluster.board.all(Snapshot).get(name := f"{number}/{domain}")
                if not last or last.token != flush.token:
                    await tenure.confirm()
                    notes.append(post(name, await _flush(context, number, partition, domain, flush, last)))
        for domain, poll in cluster.board.all(Poll).items():
            for number, partition in partitions.items():
                posted = cluster.board.all(Newest).get(name := f"{number}/{domain}")
                if not posted or posted.token != poll.token:
                    notes.append(post(name, Newest(poll.token, partition.newest(domain, poll.most))))
        for name, request in cluster.board.all(Request).items():
            if request.action == "locate" and name not in cluster.board.all(Answer):
                id = (request.subject or "").encode()
                if owned := partitions.get(clients.partition_of(id, cluster.sizes[topics.LISTINGS_WORK])):
                    row = owned.get(id)
                    place = (row.position.partition, row.position.offset) if row and row.live else None
                    notes.append(post(name, Answer(time.time(), place=place)))
        if notes:
            await cluster.send(notes)
            await cluster.sync()
        else:
            await cluster.changed()


async def _flush(
    context: Context, number: int, partition: Partition, domain: str, flush: Flush, last: Snapshot | None
) -> Snapshot:
    # In steps with events between them, or `shards` would write it all at once.
    for _ in range(partition.pending // WRITE_KEYS):
        partition.write_some()
        await asyncio.sleep(STEP_SECONDS)
    tally = copy.deepcopy(partition.tallies.get(domain, RowTally()))
    if last and not flush.rewrite and (last.tally.checksum, last.tally.rows) == (tally.checksum, tally.rows):
        return Snapshot(flush.token, last.offsets, tally)

    def shard(index: int, content: bytes | None) -> Outgoing:
        return Outgoing(topics.COUNTS_TABLE, f"{number}/{index}/{domain}".encode(), content, None, number)

    offsets: list[int] = []
    with closing(partition.shards(domain)) as shards:
        for content in shards:
            offsets += await context.cluster.send([shard(len(offsets), content)])
    await context.cluster.send(
        shard(index, None) for index in range(len(offsets), len(last.offsets) if last else 0)
    )
    faults.reach("counts-written")
    return Snapshot(flush.token, offsets, tally)


async def sweep(context: Context, tenure: Tenure) -> None:
    """Order work on rows: those a better model can answer, those past their age, and those in doubt."""
    recoveries = None
    while True:
        if recoveries != (recoveries := context.serving.pipelines.recoveries):
            for lane in context.lanes:
                for partition in lane.partitions.values():
                    partition.release_taken()
        orders = await _orders_to_emit_again(context, tenure) + _orders_to_read_labels(context)
        orders += _orders_to_expire(context) + _orders_to_repeat(context)
        if orders:
            await tenure.confirm()
            await context.cluster.send(orders)
        else:
            await asyncio.sleep(SWEEP_SECONDS)


async def _orders_to_emit_again(context: Context, tenure: Tenure) -> list[Outgoing]:
    rows: list[tuple[bytes, Row]] = []
    for partition in context.listings.partitions.values():
        for domain, tally in partition.tallies.items():
            if any(tally.stages[: (stage := context.serving[domain].stage)]):
                rows += partition.take_unfinished(domain, stage, SWEEP_ROWS - len(rows))
    sources = await read_sources(context, rows)
    return [again(topics.LISTINGS_WORK, id, row, *sources[id], refresh=tenure.id) for id, row in rows]


def _orders_to_read_labels(context: Context) -> list[Outgoing]:
    return [
        again(topics.LABELS_WORK, id, row, *row.waiting)
        for partition in context.labels.partitions.values()
        for domain, tally in partition.tallies.items()
        if tally.stages[Stage.DOUBTFUL]
        for id, row in partition.take_unfinished(domain, Stage.NO_MODEL, SWEEP_ROWS)
        if row.waiting
    ]


def _orders_to_expire(context: Context) -> list[Outgoing]:
    if context.settings.max_age is None:
        return []
    oldest = int((time.time() - context.settings.max_age) * 1000)
    return [
        order(topics.LISTINGS_WORK, id, Ticket(Op.EXPIRE, row.position, epoch=row.epoch or 0))
        for partition in context.listings.partitions.values()
        for id, row in partition.take_older(oldest, SWEEP_ROWS)
    ]


def _orders_to_repeat(context: Context) -> list[Outgoing]:
    orders = []
    for lane in context.lanes:
        for partition in lane.partitions.values():
            orders += [order(lane.work, id, Ticket(Op.DOUBT)) for id in partition.suspects]
            partition.suspects.clear()
    return orders
