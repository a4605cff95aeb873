"""An installation as the service's own client sees it, which costs less than running a command."""

import asyncio

from aspectmodels.core.counts import merge
from aspectstream.cluster.client import Cluster
from aspectstream.settings import Settings
from aspectstream.state.rows import Row, decode, decode_shard, unpack


def ask(cluster, action):
    async def run():
        async with Cluster.open(Settings(broker=cluster.broker, prefix=cluster.prefix)) as client:
            return await action(client)

    return asyncio.run(run())


def wait_status(cluster, condition=lambda status: True, what="the status"):
    """The status, once nothing lags and the condition holds."""

    def reached():
        status = ask(cluster, Cluster.status)
        return status.lag == 0 and condition(status) and status

    return cluster.wait(reached, what)


def wait_model(cluster, domain, listings):
    """The version that serves, once it is from so many listings and every worker has it."""

    def served(status):
        number = domain in status.domains and status.domains[domain].model
        kept = ask(cluster, lambda client: asyncio.sleep(0, client.versions(domain)))
        return any((entry.version, entry.listings) == (number, listings) for entry in kept[-1:])

    return wait_status(cluster, served, f"a model of {listings} listings").domains[domain]


def summed_rows(cluster, domain):
    rows = {}
    for message in cluster.read("aspectstream-listings-changelog"):
        row = decode(message.value(), Row)
        if message.key() not in rows or row.sequence >= rows[message.key()].sequence:
            rows[message.key()] = row
    return merge(*(unpack(row.payload) for row in rows.values() if row.live and row.domain == domain))


def frequency_table(cluster, domain):
    shards = {message.key(): message.value() for message in cluster.read("aspectstream-counts-changelog")}
    return merge(
        *(decode_shard(v) for k, v in shards.items() if v and k.split(b"/", 2)[2] == domain.encode())
    )


def reasons(cluster):
    """The reason of each dead letter, by its key."""
    return {m.key(): dict(m.headers())["reason"].decode() for m in cluster.read("dead-letters")}


def heads(cluster, topic="aspects"):
    """The head of each id's first aspect, in its last event; None if it is deleted."""
    return {id: event and event["aspects"][0]["head"]["text"] for id, event in cluster.latest(topic).items()}
