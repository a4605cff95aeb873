"""Dismisses a lost worker or the outcome of a replay, for every worker's dashboard and for `status`."""

from aspectmodels.core.errors import AspectError
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.losses import lost_workers
from aspectstream.cluster.status import live_workers
from aspectstream.state.control import REPLAY, Heartbeat, ReplayDismissal, WorkerLoss, erase, post


async def dismiss(cluster: Cluster, id: str) -> None:
    """`id` is that of a lost worker, or of the last replay."""
    await cluster.sync()
    lost = lost_workers(cluster.board, live_workers(cluster.board))
    if (replay := cluster.replay()) and replay.id == id and not replay.running:
        await cluster.send([post(REPLAY, ReplayDismissal(id))])
    elif any(worker.id == id for worker in lost):
        # Or the workers that it had made up for would be missed again.
        line = {id}
        for worker in reversed(lost):
            if worker.successor in line:
                line.add(worker.id)
        await cluster.send(erase(name, kind) for name in line for kind in (Heartbeat, WorkerLoss))
    else:
        raise AspectError("No lost worker or ended replay has this id. It may be dismissed already.")
