import asyncio
import json
import time
from itertools import islice

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource
from tests.e2e.inside import ask, frequency_table, summed_rows, wait_status

from aspectmodels import AspectError, learn
from aspectstream.demo.composer import labels, listings
from aspectstream.kafka import clients

SAMPLE = list(islice(listings(seed=2), 500))
UPDATES = [old | {"text": new["text"]} for old, new in zip(SAMPLE[:50], listings(seed=3), strict=False)]
DELETED = {listing["id"] for listing in SAMPLE[40:70]}
LIVE = {x["id"]: x for x in SAMPLE + UPDATES if x["id"] not in DELETED}


@pytest.fixture(scope="module")
def cluster(module_cluster):
    module_cluster.start_worker(env={"ASPECTSTREAM_TEST_CRASH": "replay-checkpoint:9"})
    module_cluster.produce("labels", list(labels()))
    module_cluster.produce("listings", [*SAMPLE, *UPDATES, b"rubbish", *((id, None) for id in DELETED)])
    wait_status(
        module_cluster, lambda status: [bool(d.digest) for d in status.domains.values()] == [True] * 2
    )
    return module_cluster


def test_a_preview_changes_nothing(cluster):
    plan = json.loads(cluster.run("replay", "--dry-run", "--json").stdout)
    assert (plan["listings"], plan["labels"], plan["live"]) == (581, len(list(labels())), 470)
    said = cluster.run("replay", "--dry-run", "--domain", "bikes").stdout
    assert "275 listing records" in said and "235 live listings" in said
    assert wait_status(cluster).replay is None
    mistyped = cluster.run("replay", "--dry-run", "--domain", "bkies", check=False)
    assert mistyped.returncode and "These have some: bikes, realestate." in mistyped.stderr


def test_a_replay_survives_a_crash_and_gives_the_digest_of_learn(cluster):
    ask(cluster, lambda client: client.start_replay())
    cluster.wait(lambda: not cluster.workers[0].alive, "the crash")
    assert ask(cluster, lambda client: client.status()).replay.running
    cluster.start_worker()
    status = wait_status(cluster, lambda status: not status.replay.running)
    learned = learn(LIVE.values(), labels(), jobs=1)
    assert {name: domain.digest for name, domain in status.domains.items()} == {
        name: model.digest for name, model in learned.domains.items()
    }
    events = cluster.latest("aspects")
    assert {id for id, event in events.items() if event is None} == DELETED
    for id, listing in LIVE.items():
        assert events[id]["model"]["version"] == status.replay.versions[listing["domain"]]
        assert all(listing["text"][a["start"] : a["end"]] == a["text"] for a in events[id]["aspects"])
    assert frequency_table(cluster, "bikes") == summed_rows(cluster, "bikes")
    assert len(cluster.read("dead-letters")) == 1


def test_to_topic_leaves_the_usual_outputs_alone(cluster):
    emitted = len(cluster.read("aspects"))
    done = cluster.run("replay", "--domain", "bikes", "--to-topic", "copy", "--since", "1h")
    assert "version" in done.stdout and "for their events" in done.stderr
    bikes = sorted(id.encode() for id, listing in LIVE.items() if listing["domain"] == "bikes")
    assert sorted(m.key() for m in cluster.read("copy")) == bikes
    assert len(cluster.read("copy-term-validations")) == len(bikes)
    assert len(cluster.read("aspects")) == emitted
    assert "another use" in cluster.run("replay", "--to-topic", "listings", check=False).stderr


def test_listings_that_arrive_meanwhile_are_neither_lost_nor_overwritten(cluster):
    ask(cluster, lambda client: client.start_replay())
    waiting, changed = list(LIVE.values())[100:], {}

    def change_some():
        changes = {x["id"]: x | {"text": "a heated pool"} for x in (waiting.pop(), waiting.pop())}
        changed.update(changes | {(id := waiting.pop()["id"]): None})
        cluster.produce("listings", [*changes.items(), (id, None)])
        return not waiting[3:] or not ask(cluster, lambda client: asyncio.sleep(0, client.replay())).running

    cluster.wait(change_some)
    status = wait_status(cluster, lambda status: not status.replay.running)
    events = cluster.latest("aspects")
    assert len(changed) > 3
    for id, listing in changed.items():
        assert (events[id] and events[id]["aspects"][0]["head"]["text"]) == (listing and "pool")
    assert sum(d.listings for d in status.domains.values()) == len(LIVE) - list(changed.values()).count(None)


def test_it_says_when_retention_has_dropped_the_start(cluster):
    async def drop(client):
        async with clients.admin(client.settings) as admin:
            await admin.delete_records({TopicPartition(cluster.prefix + "listings", 0): RecordsToDelete(25)})

    before = wait_status(cluster).domains
    ask(cluster, drop)
    assert "dropped the first 25 records" in cluster.run("replay", "--domain", "bikes").stderr
    assert wait_status(cluster).domains["bikes"].listings == before["bikes"].listings


def test_a_replay_of_nothing_is_refused_before_it_starts(cluster):
    cluster.produce("listings", [{"id": "e", "domain": "emptied", "text": "A roof"}, ("e", None)])
    last = wait_status(cluster).replay
    for domain in ("cars", "emptied"):
        assert "no listings or labels" in cluster.run("replay", "--domain", domain, check=False).stderr
    assert wait_status(cluster).replay == last


def test_only_a_replay_that_covers_it_is_joined_and_one_can_be_cancelled(cluster):
    async def start_three(client):
        first = await client.start_replay(since=time.time() - 3600, to_topic="held")
        assert (await client.start_replay(since=time.time() - 3600, to_topic="held")).id == first.id
        with pytest.raises(AspectError, match="does not cover this one"):
            await client.start_replay(since=time.time() - 30 * 86_400, to_topic="held")
        return await client.cancel_replay()

    assert ask(cluster, start_three).cancelled
    status = wait_status(cluster)
    # The records that retention dropped before may be a problem by now.
    assert not status.replay.running and not any("replay" in problem for problem in status.problems)
    assert "none to cancel" in cluster.run("replay", "--cancel", check=False).stderr


def test_progress_counts_work_that_is_done(cluster):
    """Each checkpoint is set against the events that were out before it."""
    texts = [listing["text"] for listing in SAMPLE * 3]
    cluster.produce(
        "listings", [{"id": f"p{n}", "domain": "progress", "text": x} for n, x in enumerate(texts)]
    )
    cluster.run("replay", "--domain", "progress", "--to-topic", "watched")
    emitted = [message.timestamp()[1] for message in cluster.read("watched")]
    notes = [
        (m.timestamp()[1], json.loads(m.value()))
        for m in cluster.read("aspectstream-control")
        if m.key() == b"Replay/latest"
    ]
    checkpoints = [
        (at, n) for at, n in notes if (n["to_topic"], n["phase"]) == ("watched", "events") and n["ranges"]
    ]
    assert (
        len(emitted) == 1500
        and len(checkpoints) > 3
        and checkpoints[-1][1]["done"] == checkpoints[-1][1]["total"]
    )
    for at, note in checkpoints:
        assert note["total"] - note["done"] >= sum(moment > at for moment in emitted)


def test_a_topic_that_takes_small_messages_fails_the_replay_and_not_the_stream(cluster):
    def failure(topic):
        done = cluster.run("replay", "--domain", "bikes", "--to-topic", topic, check=False)
        assert done.returncode == 1 and f"'{cluster.prefix}{topic}'" in done.stderr, done.stderr
        return done.stderr

    cluster.create("small", max_message_bytes=500)
    assert "max.message.bytes" in failure("small") and cluster.read("small") == []

    # One that shrinks after the check is met only by the send.
    ask(cluster, lambda client: client.start_replay("progress", to_topic="shrinks"))
    cluster.wait(lambda: ask(cluster, lambda client: client.status()).replay.total, "the check to pass")
    limit = ConfigEntry("max.message.bytes", "500", incremental_operation=AlterConfigOpType.SET)
    topic = ConfigResource("topic", cluster.prefix + "shrinks", incremental_configs=[limit])
    cluster.administer(lambda admin: admin.incremental_alter_configs([topic]))
    error = wait_status(cluster, lambda status: not status.replay.running).replay.error
    assert "shrinks'" in error and "max.message.bytes" in error

    cluster.produce("listings", [{"id": "after", "domain": "bikes", "text": "A steel frame"}])
    cluster.wait(lambda: "after" in cluster.latest("aspects"), "the stream to go on")
    assert "Traceback" not in cluster.workers[-1].log
