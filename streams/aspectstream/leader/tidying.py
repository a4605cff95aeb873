"""The leader removes what is no longer needed: old models, stale notes and finished work."""

import asyncio
import logging
import time

from aiokafka.admin import RecordsToDelete

from aspectstream.cluster import model_store
from aspectstream.cluster.status import serving_version
from aspectstream.kafka import clients
from aspectstream.kafka.problems import KafkaProblem
from aspectstream.runtime.context import Context
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.control import Answer, Heartbeat, Request, erase

PRUNE_SECONDS = 1
TRIM_SECONDS = 300
STALE_SECONDS = 3600

log = logging.getLogger(__name__)


async def prune(context: Context, tenure: Tenure) -> None:
    cluster, board = context.cluster, context.cluster.board
    while True:
        await asyncio.sleep(PRUNE_SECONDS)
        await tenure.confirm()
        serving = (serving_version(board, cluster.catalogue, name) for name in cluster.catalogue.domains())
        await model_store.prune(
            cluster, context.settings.keep_models, {entry.key for entry in serving if entry}
        )
        oldest = time.time() - STALE_SECONDS
        stale = [erase(name, Heartbeat) for name, beat in board.all(Heartbeat).items() if beat.time < oldest]
        for name, answer in board.all(Answer).items():
            stale += [erase(name, Request), erase(name, Answer)] if answer.time < oldest else []
        await cluster.send(stale)


async def trim_work(context: Context, tenure: Tenure) -> None:
    """A retention time could drop work that is still to do, so only what is committed is deleted."""
    cluster = context.cluster
    while True:
        await asyncio.sleep(TRIM_SECONDS)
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
