"""A worker is paused at the worst moment, replaced, and woken to finish what it was doing."""

import json
import signal

from tests.e2e.inside import ask, frequency_table, summed_rows, wait_model, wait_status

FLAGS = ("--session-timeout", "6s", "--induce-interval", "1s")


def wake(cluster, worker):
    worker.process.send_signal(signal.SIGCONT)
    cluster.wait(lambda: worker.log.count("Ready") > 1, "it to join again")
    wait_status(
        cluster,
        lambda s: [w.state for w in s.workers] == ["running"] * 2 and sum(w.leader for w in s.workers) == 1,
        "both to run",
    )


def test_a_former_owners_late_writes_are_undone(cluster):
    sleeper = cluster.start_worker(*FLAGS, env={"ASPECTSTREAM_TEST_PAUSE": "sending:1"})
    cluster.produce(
        "listings", [{"id": id, "text": "an old roof"} for id in ("updated", "deleted")], **{"linger.ms": 200}
    )
    cluster.wait(lambda: sleeper.stopped, "the pause")
    cluster.start_worker(*FLAGS, wait=False)
    cluster.produce("listings", [{"id": "updated", "text": "a new garden"}, ("deleted", None)])
    wait_model(cluster, "default", 1)
    wake(cluster, sleeper)
    assert "Lost partitions while writing" in sleeper.log
    wait_status(cluster)
    events = cluster.latest("aspects")
    assert events["deleted"] is None and events["updated"]["aspects"][0]["text"].endswith("garden")
    ask(cluster, lambda client: client.induce())
    table = frequency_table(cluster, "default")
    assert table == summed_rows(cluster, "default") and not any("roof" in key for key in table)


def test_a_former_leader_cannot_reuse_a_version_number(cluster):
    # With one partition, it comes back as a spare.
    sleeper = cluster.start_worker(
        *FLAGS, "--partitions", 1, env={"ASPECTSTREAM_TEST_PAUSE": "model-chunks-written:1"}
    )
    cluster.produce("listings", [{"id": 1, "text": "an old roof"}])
    cluster.wait(lambda: sleeper.stopped, "the pause")
    cluster.produce("listings", [{"id": 2, "text": "a new garden"}])
    cluster.start_worker(*FLAGS, wait=False)
    served = wait_model(cluster, "default", 2)
    wake(cluster, sleeper)
    entries = [json.loads(m.value()) for m in cluster.read("models") if m.partition() == 0 and m.value()]
    assert [entry["version"] for entry in entries].count(1) == 2
    assert wait_model(cluster, "default", 2) == served
    kept = json.loads(cluster.run("model", "list", "--json").stdout)
    assert kept[0]["created"] == entries[0]["created"]
