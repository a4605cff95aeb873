import asyncio

import pytest
from tests.e2e.batches import stored_batches

from aspectstream.kafka import clients
from aspectstream.kafka.creation import TOPIC_CONFIGS, ensure_topics
from aspectstream.settings import Settings


@pytest.mark.parametrize("codec", ["none", "gzip", "snappy", "lz4", "zstd"])
def test_the_setting_reaches_the_broker(cluster, codec):
    settings = Settings(broker=cluster.broker, prefix=cluster.prefix, partitions=1, compression=codec)

    async def send():
        await ensure_topics(settings, ["aspects"])
        async with clients.producer(settings) as producer:
            await producer.send_and_wait(settings.topic("aspects"), b"oak table " * 100)

    asyncio.run(send())
    assert [batch.codec for batch in stored_batches(cluster, "aspects")] == [codec]


def test_with_none_nothing_that_a_command_or_a_worker_sends_is_compressed(cluster):
    cluster.env |= {"ASPECTSTREAM_COMPRESSION": "none", "ASPECTSTREAM_PARTITIONS": "1"}
    cluster.run("publish", "-", stdin='{"id": "a", "text": "%s"}\n' % ("Two bedroom house. " * 50))
    cluster.start_worker()
    cluster.wait_for_events("aspects", 1)
    written = TOPIC_CONFIGS.keys() - {"listing-documents"}
    assert {batch.codec for topic in written for batch in stored_batches(cluster, topic)} == {"none"}
