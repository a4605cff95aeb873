"""A release's worker fills a broker, and today's takes over from it."""

import json
import re
from collections import Counter
from itertools import islice

from tests.e2e.inside import frequency_table, summed_rows
from tests.e2e.web.site import api, request

from aspectmodels import learn
from aspectstream.demo.composer import labels, listings

SAMPLE = list(islice(listings(seed=4), 400))
UPDATES = [old | {"text": new["text"]} for old, new in zip(SAMPLE[:40], listings(seed=5), strict=False)]
DELETED = {listing["id"] for listing in SAMPLE[30:50]}
LIVE = {x["id"]: x for x in SAMPLE + UPDATES if x["id"] not in DELETED}
LABELS = list(labels())

QUERIES = {
    "listing": {"id": SAMPLE[-1]["id"]},
    "head": {"domain": "bikes", "label": "FRAME"},
    "term": {"domain": "bikes", "term": "frame"},
}
BODIES = {"analyse": SAMPLE[-1], "labels": LABELS[0], "replay": {"dry_run": True}}


def fields(value, path=""):
    """The path and type of every value in a JSON answer."""
    # What these hold depends on the text at hand. tests/releases checks their fields.
    if path.endswith((".modifiers", ".hypotheses")):
        return {path}
    if isinstance(value, dict):
        return {found for name, inner in value.items() for found in fields(inner, f"{path}.{name}")} | {path}
    if isinstance(value, list):
        return {found for inner in value for found in fields(inner, f"{path}[]")} | {f"{path}: list"}
    kind = {bool: "truth", int: "number", float: "number", str: "text"}.get(type(value))
    return {path, f"{path}: {kind}"} if kind else {path}


def answers(worker, release, pinned):
    """What a program can rely on from each route that the release documents. It leaves the pin in place."""
    routes = re.findall(r"`(GET|POST) /api/([\w-]+)", release.file("docs/api.md"))
    assert len(routes) >= 17
    version = {"domain": "bikes", "version": pinned}
    found = set()
    for method, route in sorted(routes, key=lambda route: route[1] == "pin"):
        if method == "GET":
            answer = api(worker, route, **QUERIES.get(route, {"domain": "bikes", "since": pinned}))
        else:
            answer = api(worker, route, BODIES.get(route, version if route == "pin" else {"domain": "bikes"}))
        found |= {f"{method} {route}"} | fields(answer, route)
    assert [request(worker, path)[0] for path in ("/", "/healthz", "/readyz")] == [200] * 3
    return found | set(re.findall(r"# TYPE (aspectstream_\w+ \w+)", worker.get("/metrics")))


def counts(status):
    return {name: (domain["listings"], domain["labels"]) for name, domain in status["domains"].items()}


def expected_counts(live):
    listed, labelled = (Counter(record["domain"] for record in kind) for kind in (live.values(), LABELS))
    return {domain: (listed[domain], labelled[domain]) for domain in listed}


def assert_replayed(cluster, status, pinned):
    """The tables add up, and every last event is of the replay's model or the pinned one."""
    for name in expected_counts(LIVE):
        assert frequency_table(cluster, name) == summed_rows(cluster, name)
    serving = status["replay"]["versions"] | {"bikes": pinned["version"]}
    events = cluster.latest("aspects")
    assert {id for id, event in events.items() if event is None} == DELETED
    assert all(events[id]["model"]["version"] == serving[x["domain"]] for id, x in LIVE.items())


def test_todays_worker_takes_over_from_a_release(release, cluster):
    def old(*args):
        return json.loads(cluster.run(*args, "--json", command=release.command).stdout)

    crash = {"ASPECTSTREAM_TEST_CRASH": "replay-checkpoint:15"}
    released = cluster.start_worker(command=release.command, env=crash)
    cluster.produce("labels", LABELS)
    cluster.produce("listings", [*SAMPLE, *UPDATES, b"rubbish", *((id, None) for id in DELETED)])
    pinned = next(entry for entry in old("induce") if entry["domain"] == "bikes")
    cluster.run("model", "pin", pinned["version"], "--domain", "bikes", command=release.command)
    cluster.wait(lambda: old("status")["lag"] == 0, "the release to drain")
    promised = answers(released, release, pinned["version"])
    api(released, "replay", {})
    cluster.wait(lambda: not released.alive, "the crash in the replay")
    before, versions = old("status"), old("model", "list")
    assert before["replay"]["running"] and before["replay"]["phase"] == "counts"
    assert counts(before) == counts(cluster.status()) == expected_counts(LIVE)

    worker = cluster.start_worker("--keep-models", 100)
    status = cluster.wait(lambda: not (now := cluster.wait_drained())["replay"]["running"] and now)

    assert (status["replay"]["id"], status["replay"]["phase"]) == (before["replay"]["id"], "done")
    assert (counts(status), status["dead_letters"]) == (expected_counts(LIVE), 1)
    assert fields(before) <= fields(status)
    assert_replayed(cluster, status, pinned)

    # What the release counted before it crashed stays so until another replay, and the status asks for one.
    learned = learn(LIVE.values(), LABELS).domains
    if status["domains"]["realestate"]["digest"] != learned["realestate"].digest:
        cluster.wait(lambda: "'realestate' rests on" in str(cluster.status()["problems"]), "the warning", 30)
    cluster.run("replay")
    cluster.wait(lambda: "'realestate'" not in str(cluster.status()["problems"]), "the warning to go", 30)
    status = cluster.wait_drained()
    (problem,) = status["problems"]
    assert "The model of 'bikes' was learned by a release" in problem and "model unpin" in problem
    kept = {(v["domain"], v["version"]): v["digest"] for v in old("model", "list")}
    assert all(kept[v["domain"], v["version"]] == v["digest"] for v in versions)
    for name, model in learned.items():
        assert kept[name, status["replay"]["versions"][name]] == model.digest
    assert_replayed(cluster, status, pinned)

    # Rows that the release wrote are updated and deleted as any others.
    changed, gone = SAMPLE[101] | {"text": "A light steel frame"}, SAMPLE[100]["id"]
    cluster.produce("listings", [changed, (gone, None), b"more rubbish"])
    assert counts(cluster.wait_drained()) == expected_counts({id: x for id, x in LIVE.items() if id != gone})
    events = cluster.latest("aspects")
    assert events[gone] is None and events[changed["id"]]["aspects"][0]["head"]["text"] == "frame"
    cluster.wait(lambda: any(each["p50"] for each in api(worker, "overview")["history"]), "a latency")
    assert sorted(promised - answers(worker, release, pinned["version"])) == []
    assert "Traceback" not in worker.log


def test_a_release_and_todays_worker_share_a_stream_during_a_rolling_upgrade(release, cluster):
    released = cluster.start_worker(command=release.command)
    cluster.produce("labels", LABELS)
    cluster.produce("listings", SAMPLE[:200])
    worker = cluster.start_worker()
    cluster.wait(lambda: [bool(w["partitions"]) for w in cluster.status()["workers"]] == [True] * 2)
    cluster.produce("listings", [*SAMPLE[200:], *UPDATES, *((id, None) for id in DELETED)])
    cluster.run("induce")
    assert counts(cluster.wait_drained()) == expected_counts(LIVE)

    # The way back: the release reads all that today's worker wrote.
    assert worker.stop() == 0
    cluster.run("induce", command=release.command)
    assert counts(cluster.wait_drained()) == expected_counts(LIVE) and released.alive
    assert {id for id, event in cluster.latest("aspects").items() if event} == LIVE.keys()
    assert "Traceback" not in released.log + worker.log
