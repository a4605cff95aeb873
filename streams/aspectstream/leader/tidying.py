"""The leader removes what is no longer needed: old models, stale notes and finished work."""

import asyncio
import logging

from aiokafka.admin import RecordsToDelete

from aspectstream import topics
from aspectstream.cluster import model_store
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.status import live_workers, serving_version
from aspectstream.kafka import clients
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.runtime.context import Context
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import Board, erase, post
from aspectstream.state.catalogue import (
    chunk_removals,
    correction_message,
    floor_message,
    orthography_key,
    pin_message,
    removal_messages,
)
from aspectstream.state.control import (
    Answer,
    FacetCheck,
    Flush,
    Heartbeat,
    Newest,
    Poll,
    Request,
    Snapshot,
    WorkerLoss,
)
from aspectstream.topics import Outgoing

PRUNE_SECONDS = 1
TRIM_SECONDS = 300
STALE_SECONDS = 3600
# Each command listens for a silent worker before it takes it for dead, so its heartbeat soon goes.
SILENT_SECONDS = 5
# Far more than a domain's spellings fill.
_ORTHOGRAPHY_CHUNKS = 64

log = logging.getLogger(__name__)


async def prune(context: Context, tenure: Tenure) -> None:
    cluster, board = context.cluster, context.cluster.board
    while True:
        await asyncio.sleep(PRUNE_SECONDS)
        await tenure.confirm()
        serving = (serving_version(board, cluster.catalogue, name) for name in cluster.catalogue.domains())
        # The way back from a loss of facets.
        sound = (
            entry
            for name, note in board.all(FacetCheck).items()
            for entry in cluster.versions(name)
            if entry.version == note.sound
        )
        await model_store.prune(
            cluster, context.settings.keep_models, {entry.key for entry in (*serving, *sound) if entry}
        )
        stale = note_losses(board)
        for name in board.all(Answer):
            stale += (
                [erase(name, Request), erase(name, Answer)] if board.age(Answer, name) > STALE_SECONDS else []
            )
        await cluster.send(stale)


def note_losses(board: Board) -> list[Outgoing]:
    """A silent worker's heartbeat gives way to a note, which goes if the worker is heard again."""
    messages = []
    for name, beat in board.all(Heartbeat).items():
        if board.age(Heartbeat, name) > beat.expires - beat.time + SILENT_SECONDS:
            messages += [post(name, WorkerLoss(beat.started, beat.time)), erase(name, Heartbeat)]
    live = {worker.id for worker in live_workers(board)}
    return messages + [
        erase(name, WorkerLoss)
        for name in board.all(WorkerLoss)
        if name in live or board.age(WorkerLoss, name) > STALE_SECONDS
    ]


async def erase_domain(cluster: Cluster, domain: str) -> None:
    """Its models, pin, corrections and notes. Compaction then drops their bytes."""
    catalogue = cluster.catalogue
    shares = [f"{number}/{domain}" for number in range(cluster.sizes[topics.LISTINGS_WORK])]
    await cluster.send(
        [
            # One past the latest, which a former leader may be about to write.
            floor_message(domain, catalogue.next_number(domain)),
            pin_message(domain, None),
            *(message for entry in catalogue.versions(domain) for message in removal_messages(entry)),
            *chunk_removals(orthography_key(domain), _ORTHOGRAPHY_CHUNKS),
            *(correction_message(own.id, None) for own in catalogue.corrections(domain)),
            *(erase(domain, kind) for kind in (Flush, Poll, FacetCheck)),
            *(erase(name, kind) for name in shares for kind in (Snapshot, Newest)),
        ]
    )
    await cluster.sync()


async def keep_trimming(context: Context, tenure: Tenure) -> None:
    while True:
        await asyncio.sleep(TRIM_SECONDS)
        await trim_work(context, tenure)


async def trim_work(context: Context, tenure: Tenure) -> None:
    """A retention time could drop work that is still to do, so only what is committed is deleted."""
    cluster = context.cluster
    await tenure.confirm()
    done = {
        cluster.partition(lane.work, number): RecordsToDelete(cluster.board.position(lane.work, number))
        for lane in context.lanes
        for number in range(cluster.sizes[lane.work])
    }
    try:
        async with clients.admin(context.settings) as client:
            await client.delete_records(done)
    except KafkaProblem as error:
        log.warning("The work topics were not trimmed. %s", error)
