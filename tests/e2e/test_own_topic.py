"""A worker on a topic of the user's, which it only reads."""

import json
import time

from confluent_kafka.admin import AdminClient
from tests.e2e.cluster import FORKED, Cluster
from tests.e2e.inside import ask, wait_status

from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port

TEXTS = ("--text-field", "title", "--text-field", "details.body")


def change(op, n, **row):
    """With a primary key that is not the id, as Debezium writes it."""
    row = {"pk": n, "sku": f"s{n}", "title": "Oak table", "details": {"body": "Two drawers"}} | row
    sides = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
    return key(n), {"schema": {}, "payload": sides | {"op": op, "source": {}}}


def key(n):
    return json.dumps({"schema": {}, "payload": {"pk": n}})


def topic_names(cluster):
    return set(AdminClient(cluster.client_config).list_topics(timeout=30).topics)


def test_a_debezium_topic_from_wrong_flags_to_a_replay(cluster):
    cluster.create("products", 2, cleanup_policy="compact")
    products = cluster.prefix + "products"
    records = [change("r", n, category="tables") for n in range(8)]
    records[6] = change("c", 6, category="tables", details=None)
    records[7] = change("c", 7, category="tables", details=None)
    records += [change("u", 7, category="tables", title="Pine desk"), change("d", 0), (key(0), None)]
    cluster.produce("products", records)

    found = json.loads(cluster.run("inspect", products, "--json").stdout)
    assert (found["refused_as_given"], found["outcomes"]) == (10, {"listing": 9, "deletion": 2})
    assert found["flags"].endswith(f"--envelope debezium {' '.join(TEXTS)} --domain-field category")
    assert "Run: aspectstream worker --listings-topic" in cluster.run("inspect", products).stdout

    flags = ("--listings-topic", products, "--envelope", "debezium", "--id-field", "sku", "--partitions", 2)
    first = cluster.start_worker(*flags, "--text-field", "details.body")
    status = cluster.wait_drained()
    assert (status["domains"]["default"]["listings"], status["dead_letters"]) == (6, 2)
    assert {lag["topic"] for lag in status["partitions"]} >= {products}
    cluster.wait(lambda: any("'title', which is not read" in said for said in cluster.status()["warnings"]))
    assert [m.value() for m in cluster.read("aspects") if m.key() == b"s0"].count(None) == 1
    assert "Left out 2 that the workers' settings" in cluster.run("dead-letters", "resubmit").stderr
    assert first.stop() == 0

    worker = cluster.start_worker(*flags, *TEXTS, "--domain-field", "category")
    assert "Run `aspectstream replay`" in worker.log
    assert "Resubmitted 1 record.\nLeft out 1 that a later" in cluster.run("dead-letters", "resubmit").stderr
    cluster.wait_drained()
    assert cluster.latest("aspects")["s6"]["text_fields"] == [{"name": "title", "start": 0, "end": 9}]
    assert "Resubmitted 0" in cluster.run("dead-letters", "resubmit").stderr

    cluster.run("replay", "--domain", "tables")
    events = cluster.latest("aspects")
    assert events.pop("s0") is None and {event["domain"] for event in events.values()} == {"tables"}
    assert cluster.status()["domains"]["tables"]["listings"] == len(events) == 7
    assert json.loads(worker.get("/api/listing?id=s7"))["text"] == "Pine desk\nTwo drawers"
    assert {row["text"][:4] for row in json.loads(worker.get("/api/feed"))["listings"]} == {"Oak ", "Pine"}

    for command, remedy in (
        ("publish -", "its own producer"),
        ("delete --before truncate", "holds no truncate"),
        ("replay --to-topic products", "another use"),
    ):
        assert remedy in cluster.run(*command.split(), stdin="A chair\n", check=False).stderr

    def live():
        return {id for id, event in cluster.latest("aspects").items() if event}

    # The table is truncated and loaded again within a millisecond. A compacted topic wants a key.
    moment = {"timestamp": int(time.time() * 1000)}
    reload = [("none", {"op": "t", "source": {}}, moment)]
    reload += [(*change("c", n, category="tables"), moment) for n in (1, 2, 8, 9)]
    cluster.produce("products", reload)
    assert "Deleted 5 listings" in cluster.run("delete", "--before", "truncate").stderr
    ask(cluster, lambda client: client.start_replay())
    wait_status(cluster, lambda status: status.replay.phase == "done")
    assert live() == {"s1", "s2", "s8", "s9"}
    assert "Deleted 4 listings" in cluster.run("domain", "remove", "tables", "--delete-records").stderr
    assert not live() and len(cluster.read("products")) == len(records) + len(reload)
    assert cluster.prefix + "listings" not in topic_names(cluster)


def test_workers_move_to_another_topic_together_and_never_create_it(tmp_path):
    with (
        LocalBroker(tmp_path / "kafka", free_port()) as broker,
        Cluster(broker.address, tmp_path, FORKED) as cluster,
    ):
        own = ("--listings-topic", products := cluster.prefix + "products", "--session-timeout", 6)

        def refusal():
            done = cluster.run("worker", *own, "--port", free_port(), check=False)
            assert done.returncode == 1
            return done.stderr

        assert f"'{products}' does not exist" in refusal()
        former = cluster.start_worker("--partitions", 1, "--session-timeout", 6)
        cluster.produce("listings", [{"id": "a", "text": "Old chair", "meta": n} for n in range(3)])
        cluster.create("products")
        cluster.produce("products", [{"id": "a", "text": "New chair", "meta": "new"}])
        assert f"Other workers read '{cluster.prefix}listings'" in refusal()
        assert former.stop() == 0

        worker = cluster.start_worker(*own)
        cluster.wait(lambda: cluster.latest("aspects")["a"]["meta"] == "new")
        cluster.delete("products")
        cluster.wait(lambda: any(products in said for said in cluster.status()["problems"]))
        # The broker would create it for any client that asked, and the worker's ask every 5 s.
        time.sleep(6)
        assert products not in topic_names(cluster) and worker.alive
