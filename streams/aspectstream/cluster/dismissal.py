"""Dismisses a lost worker, a replay's outcome or a loss of facets, for every dashboard and for `status`."""

from aspectmodels.core.errors import AspectError
from aspectstream.cluster.client import Cluster
from aspectstream.cluster.losses import lost_workers
from aspectstream.cluster.regressions import DISMISSAL, acceptance, regression
from aspectstream.cluster.status import live_workers
from aspectstream.state.board import erase, post
from aspectstream.state.control import REPLAY, Heartbeat, ReplayDismissal, WorkerLoss


async def dismiss(cluster: Cluster, id: str) -> None:
    """`id` is that of a lost worker, of the last replay, or of a domain's regression."""
    await cluster.sync()
    lost = lost_workers(cluster.board, live_workers(cluster.board))
    domain = id.removeprefix(DISMISSAL)
    if domain != id and (found := regression(cluster.board, cluster.catalogue, domain)):
        await cluster.send([acceptance(domain, found.version)])
    elif (replay := cluster.replay()) and replay.id == id and not replay.running:
        await cluster.send([post(REPLAY, ReplayDismissal(id))])
    elif any(worker.id == id for worker in lost):
        # Or the workers that it had made up for would be missed again.
        line = {id}
        for worker in reversed(lost):
            if worker.successor in line:
                line.add(worker.id)
        await cluster.send(erase(name, kind) for name in line for kind in (Heartbeat, WorkerLoss))
    else:
        raise AspectError(
            "No lost worker, ended replay or loss of facets has this id. It may be dismissed already."
        )
