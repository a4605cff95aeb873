"""Topics made, written and read by librdkafka, which shares no code with our client."""

import asyncio
import json

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.producer import message_accumulator
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from tests.e2e.cluster import DEADLINE

REGISTRY_PREFIX = b"\0\0\0\0\x07"


@pytest.fixture(scope="module")
def cluster(module_cluster):
    """Topics that were there first, with their own partition counts; the input is compacted."""
    module_cluster.create("listings", 5, cleanup_policy="compact")
    module_cluster.create("labels")
    module_cluster.create("aspects", 3)
    module_cluster.start_worker("--partitions", "2", "--replication", "1")
    return module_cluster


def listing(id, domain, text="Two bedroom house with a garden"):
    return {"id": id, "domain": domain, "text": text}


def counted(cluster, domain, expected):
    def count():
        status = cluster.status()
        return status["lag"] == 0 and status["domains"].get(domain, {}).get("listings")

    cluster.wait(lambda: count() == expected, f"{expected} listings in {domain}")


def event_for(cluster, id):
    return cluster.wait(lambda: cluster.latest("aspects").get(id), f"the event for {id}")


def test_existing_topics_keep_their_partitions_and_new_ones_follow_the_setting(cluster):
    topics = AdminClient(cluster.client_config).list_topics(timeout=DEADLINE).topics
    names = ("listings", "labels", "aspects", "term-validations")
    assert [len(topics[cluster.prefix + name].partitions) for name in names] == [5, 1, 3, 2]


def test_every_compression(cluster):
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        records = [listing(f"{codec}-{number}", "compressed") for number in range(20)]
        cluster.produce("listings", records, **{"compression.type": codec, "linger.ms": 100})
    counted(cluster, "compressed", 80)


class Latin1(str):
    def encode(self, *_):
        return super().encode("latin-1")


@pytest.mark.parametrize("codec", [None, "lz4"])
def test_a_header_name_that_is_not_utf8_stops_nothing(cluster, codec, monkeypatch):
    """librdkafka sends any bytes as a name, but its Python wrapper does not, so aiokafka is made to."""
    monkeypatch.setattr(message_accumulator, "DefaultRecordBatchBuilder", _DefaultRecordBatchBuilderPy)
    domain = f"headers-{codec}".lower()

    async def send():
        async with AIOKafkaProducer(bootstrap_servers=cluster.broker, compression_type=codec) as producer:
            batch = producer.create_batch()
            for name in ("before", "café", "after"):
                id = f"{domain}-{name}"
                value, headers = json.dumps(listing(id, domain)).encode(), [(Latin1(name), b"1")]
                batch.append(key=id.encode(), value=value, timestamp=None, headers=headers)
            await (await producer.send_batch(batch, cluster.prefix + "listings", partition=0))

    asyncio.run(send())
    counted(cluster, domain, 3)


def test_an_id_counts_once_whatever_its_key_and_partitioner(cluster):
    ids = [f"keyed-{number}" for number in range(12)]
    cluster.produce("listings", [listing(id, "keyed") for id in ids], partitioner="murmur2")
    cluster.produce("listings", [listing(id, "keyed") for id in ids], partitioner="consistent")
    cluster.produce("listings", [(b"\xff\0" + id.encode(), listing(id, "keyed", "Oak table")) for id in ids])
    partitions = {(json.loads(m.value())["id"], m.partition()) for m in cluster.read("listings") if m.value()}
    assert sum(id in ids for id, _ in partitions) > len(ids), "No id was spread over partitions."

    cluster.produce("listings", [(ids[0], None)], partitioner="fnv1a")
    counted(cluster, "keyed", 11)
    events = cluster.latest("aspects")
    assert events[ids[0]] is None
    assert {events[id]["aspects"][0]["text"] for id in ids[1:]} == {"Oak table"}


def test_a_record_with_no_key(cluster):
    """On the labels topic, because a compacted one takes no such record."""
    label = listing("keyless", "keyless") | {"start": 4, "end": 11, "label": True}
    cluster.produce("labels", [(None, label), (None, label), (None, b"{")])
    cluster.wait(lambda: cluster.status()["domains"].get("keyless", {}).get("labels") == 1, "the label")
    cluster.wait(lambda: [m for m in cluster.read("dead-letters") if m.key() is None], "a letter with no key")


def test_aborted_transactions_are_not_counted(cluster):
    producer = Producer({**cluster.client_config, "transactional.id": cluster.prefix})
    producer.init_transactions(DEADLINE)
    for fate in ("aborted", "committed", "aborted"):
        producer.begin_transaction()
        for id in (f"{fate}-{number}" for number in range(10)):
            producer.produce(cluster.prefix + "listings", json.dumps(listing(id, "transactions")), id)
        assert producer.flush(DEADLINE) == 0
        (producer.commit_transaction if fate == "committed" else producer.abort_transaction)(DEADLINE)
    counted(cluster, "transactions", 10)
    assert not [id for id in cluster.latest("aspects") if id.startswith("aborted")]


def test_json_behind_the_registry_prefix_is_accepted_and_avro_is_named(cluster):
    framed = REGISTRY_PREFIX + json.dumps(listing("framed", "registry")).encode()
    avro = REGISTRY_PREFIX + b"\x08avro\x12Oak table"
    cluster.produce("listings", [("framed", framed), ("avro", avro)])
    assert event_for(cluster, "framed")["domain"] == "registry"
    letter, *_ = cluster.wait(lambda: [m for m in cluster.read("dead-letters") if m.key() == b"avro"])
    headers = dict(letter.headers())
    assert (letter.value(), headers["reason"]) == (avro, b"avro") and b"Avro" in headers["message"]
