"""What Kafka's log cleaner leaves of transactions: batches that hold no record."""

import asyncio
import json

import pytest
from aiokafka import TopicPartition
from confluent_kafka import Producer
from tests.e2e.batches import stored_batches
from tests.e2e.cluster import DEADLINE, wait_for
from tests.e2e.compaction import EAGER, eager_cleaner

from aspectstream.kafka import clients
from aspectstream.kafka.transfer import scan
from aspectstream.settings import Settings

COMMITTED = {"before", "between", "filler", "after"}


def listing(id):
    return {"id": id, "text": "Two bedroom house"}


def producer(cluster, name):
    """It aborts what an earlier producer of this name left open."""
    client = Producer(cluster.client_config | {"transactional.id": cluster.prefix + name})
    client.init_transactions(DEADLINE)
    return client


def begin(cluster, name, id):
    client = producer(cluster, name)
    client.begin_transaction()
    client.produce(cluster.prefix + "listings", json.dumps(listing(id)), id, partition=0)
    assert client.flush(DEADLINE) == 0
    return client


@pytest.fixture(scope="module")
def cleaned(module_cluster):
    cluster = module_cluster
    cluster.create("listings", **EAGER)
    cluster.produce("listings", [listing("before")])
    # The cleaner keeps the header of each producer's last batch: here a marker, and then one of data.
    crashed = begin(cluster, "crashed", "aborted-early")
    producer(cluster, "crashed")
    begin(cluster, "aborting", "aborted-too").abort_transaction(DEADLINE)
    begin(cluster, "committing", "between").commit_transaction(DEADLINE)
    del crashed

    def emptied():
        cluster.produce("listings", [listing("filler")])  # only new records make the cleaner come again
        return {batch.control for batch in stored_batches(cluster, "listings") if not batch.records}

    with eager_cleaner(cluster):
        wait_for(lambda: emptied() == {True, False}, "empty batches of both kinds")
    # The same producer id again: its empty marker must neither hide this commit nor excuse this abort.
    begin(cluster, "crashed", "after").commit_transaction(DEADLINE)
    begin(cluster, "crashed", "aborted-late").abort_transaction(DEADLINE)
    return cluster


def test_a_worker_reads_past_empty_batches_and_no_aborted_record(cleaned):
    worker = cleaned.start_worker("--partitions", "1")
    cleaned.wait(lambda: not worker.alive or "after" in cleaned.latest("aspects"))
    assert worker.alive, worker.log
    cleaned.wait_drained()
    assert set(cleaned.latest("aspects")) == COMMITTED == set(cleaned.latest("listings"))


def test_a_scan_that_ends_on_an_empty_batch_ends(cleaned):
    settings, partition = Settings(broker=cleaned.broker), TopicPartition(cleaned.prefix + "listings", 0)

    async def keys_before(end):
        async with asyncio.timeout(DEADLINE):
            return {r.key async for _, records, _ in scan(settings, {partition: (0, end)}) for r in records}

    for end in [batch.end for batch in stored_batches(cleaned, "listings") if not batch.records]:
        assert {b"before"} <= asyncio.run(keys_before(end)) <= {id.encode() for id in COMMITTED}


def test_the_position_passes_an_empty_batch_that_ends_a_fetch(cleaned):
    """As at a partition's end: with so small a limit, the broker sends each batch alone."""
    end, keys = stored_batches(cleaned, "listings")[-1].end, set()

    async def read():
        options = {"max_partition_fetch_bytes": 1, "fetch_max_wait_ms": 20}
        async with (
            asyncio.timeout(DEADLINE),
            clients.consumer(Settings(broker=cleaned.broker), **options) as client,
        ):
            (partition,) = await clients.assign_all(client, cleaned.prefix + "listings")
            while await client.position(partition) < end:
                keys.update(r.key.decode() for r in (await client.getmany(timeout_ms=20)).get(partition, ()))

    asyncio.run(read())
    assert keys == COMMITTED
