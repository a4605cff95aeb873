"""The main job, on one worker that these tests share. Each uses ids and domains of its own."""

import json
from itertools import islice

import pytest
from tests.e2e.inside import ask, frequency_table, reasons, summed_rows, wait_model, wait_status

from aspectmodels.core.counts import merge
from aspectmodels.core.records import parse_listing
from aspectmodels.learning import count_spellings
from aspectstream.demo.composer import listings

SAMPLE = list(islice(listings(seed=1), 600))
FLAGS = ("--induce-interval", "1s", "--max-domains", 12)


@pytest.fixture(scope="module")
def cluster(module_cluster):
    module_cluster.start_worker(*FLAGS)
    module_cluster.produce("listings", SAMPLE)
    wait_status(module_cluster, lambda status: sum(bool(own.model) for own in status.domains.values()) == 2)
    for domain in ("realestate", "bikes"):
        # The first models came unasked. The next would wait ten times as long as they took.
        ask(module_cluster, lambda client, domain=domain: client.induce(domain))
        wait_model(module_cluster, domain, 300)
    return module_cluster


def event_for(cluster, topic, listing):
    cluster.produce("listings", [listing])
    wait_status(cluster)
    return cluster.latest(topic)[listing["id"]]


def test_every_listing_has_both_events_and_ends_under_a_learned_model(cluster):
    aspects, terms = cluster.latest("aspects"), cluster.latest("term-validations")
    for listing in SAMPLE:
        event = aspects[listing["id"]]
        assert (event["domain"], event["meta"]) == (listing["domain"], listing["meta"])
        assert not event["model"]["provisional"] and not terms[listing["id"]]["model"]["provisional"]
        assert all(listing["text"][a["start"] : a["end"]] == a["text"] for a in event["aspects"])
    assert sum(bool(aspects[listing["id"]]["aspects"]) for listing in SAMPLE) > 550
    first = json.loads(cluster.read("aspects")[0].value())
    assert first["model"] == {"version": 0, "provisional": True}


def test_status_and_induce_as_commands(cluster):
    before = json.loads(cluster.run("status", "--json").stdout)
    assert (before["domains"]["bikes"]["listings"], before["problems"]) == (300, [])
    # The refresh that follows a model may be under way.
    assert before["lag"] == sum(partition["lag"] for partition in before["partitions"])
    (made,) = json.loads(cluster.run("induce", "--domain", "bikes", "--json").stdout)
    assert made["version"] > before["domains"]["bikes"]["model"] and made["serving"]
    assert made["digest"] == before["domains"]["bikes"]["digest"]
    assert made["digest"][:12] in cluster.run("status").stdout
    assert "These have some: bikes" in cluster.run("induce", "--domain", "cars", check=False).stderr


def test_the_papers_example_is_its_tree(cluster):
    text = "Victorian two bedroom mid terrace property"
    (aspect,) = event_for(cluster, "aspects", {"id": "paper", "domain": "realestate", "text": text})[
        "aspects"
    ]
    assert (aspect["label"], aspect["text"]) == ("PROPERTY", text)
    assert [modifier["text"] for modifier in aspect["modifiers"]] == [
        "Victorian",
        "two bedroom",
        "mid terrace",
    ]
    assert aspect["modifiers"][1]["aspect"]["modifiers"][0]["value"] == 2


def test_updates_deletions_moves_and_repeats_count_once(cluster):
    def listing(id, text, domain="changes"):
        return {"id": id, "text": text, "domain": domain}

    survivors = [
        listing("c1", "A large Garden"),
        listing("c3", "a wooden floor"),
        listing(4, "two new windows"),
    ]
    cluster.produce("listings", [listing(f"c{n}", "an old leaking roof") for n in (1, 2, 3, 5)])
    wait_status(cluster)
    moved = listing("c5", "a steel frame", "moved")
    cluster.produce("listings", [("c2", None), ("c3", None), *survivors, *survivors, moved, ("never", None)])
    wait_model(cluster, "changes", 3)
    events = cluster.latest("aspects")
    assert (
        events["c2"] is None and events["never"] is None and cluster.latest("term-validations")["c2"] is None
    )
    assert [events[id]["aspects"][0]["head"]["text"] for id in ("c1", "c3", "c5")] == [
        "Garden",
        "floor",
        "frame",
    ]
    assert events["4"]["id"] == 4
    table, words = (
        frequency_table(cluster, "changes"),
        merge(*(count_spellings(parse_listing(x)) for x in survivors)),
    )
    assert table == summed_rows(cluster, "changes")
    assert words.items() <= table.items() and not any("roof" in key for key in table)
    assert ask(cluster, lambda client: client.locate("c2")) is None
    place = ask(cluster, lambda client: client.locate("c5"))
    assert json.loads(ask(cluster, lambda client: client.read("listings", [place]))[place].value) == moved


def test_labels_change_verdicts_and_can_be_corrected_and_deleted(cluster):
    text = "The bank raised its interest rates"

    def becomes(expected):
        def verdicts():
            event = event_for(cluster, "term-validations", {"id": "probe", "domain": "finance", "text": text})
            return [
                v["verdict"] for v in event["validations"] if (v["term"], v["basis"]) == ("bank", "labels")
            ]

        cluster.wait(lambda: verdicts() == expected, f"the verdicts {expected}")

    def label(id, text, truth):
        return {"id": id, "domain": "finance", "text": text, "start": 4, "end": 8, "label": truth}

    river = "The bank of the muddy river flooded"
    cluster.produce("labels", [label("x", text, True), label("y", river, False)])
    becomes(["term"])
    cluster.produce("labels", [label("x", text, False), label("y", river, True)])
    becomes(["non_term"])
    cluster.produce("labels", [label("z", text, True)])
    cluster.wait(lambda: "The labels x, z disagree" in cluster.workers[0].log, "the warning")
    cluster.produce("labels", [(id, None) for id in "xyz"])
    becomes([])


def test_no_record_stops_the_stream(cluster):
    def text(id, content):
        return id, {"id": id, "domain": "odd", "text": content}

    refused = {
        "bad_json": b'{"id": ',
        "not_an_object": b"7",
        "no_text": b'{"id": 1}',
        "not_utf8": b'{"id": 1, "text": "caf\xe9"}',
        "bad_unicode": b'{"id": 1, "text": "\\ud83d"}',
        "too_deep": b"[" * 10_000 + b"]" * 10_000,
        "avro": b"\0\0\0\0\x01\x02a",
        "text_too_long": json.dumps({"id": 1, "text": "a " * 450_000}).encode(),
    }
    handled = [
        text("nul", "a big\0 gar\0den"),
        text("huge", "a big gym, " * 9000),
        text("word", "x" * 50_000),
        text("phrase", "big oak " * 250 + "door"),
    ]
    cluster.produce(
        "listings", [*refused.items(), (None, b'{"text": "a"}'), *handled, text("last", "a garden")]
    )
    cluster.produce("labels", [("bad_offsets", {"text": "a", "start": 0, "end": 9, "label": True})])
    wait_model(cluster, "odd", 5)
    assert reasons(cluster) == {name.encode(): name for name in (*refused, "bad_offsets")} | {None: "no_id"}
    sources = {
        (m.topic(), m.partition(), m.offset()): m for t in ("listings", "labels") for m in cluster.read(t)
    }
    for letter in cluster.read("dead-letters"):
        said = {name: value.decode() for name, value in letter.headers()}
        source = sources[said["source_topic"], int(said["source_partition"]), int(said["source_offset"])]
        assert (letter.key(), letter.value()) == (source.key(), source.value()) and said["message"].endswith(
            "."
        )
    assert {"nul", "word", "phrase", "last"} <= cluster.latest("aspects").keys()
    assert frequency_table(cluster, "odd") == summed_rows(cluster, "odd")


def test_a_flood_of_domains_shares_one_past_the_limit(cluster):
    flood = [{"id": f"f{n}", "domain": ["flood", f"leaf {n}"], "text": "a garden"} for n in range(300)]
    event_for(cluster, "aspects", {"id": "lamp", "domain": "lamps", "text": "a brass lamp"})
    cluster.produce("listings", [*flood, {"id": "f300", "domain": "LAMPS", "text": "a steel lamp"}])
    status, events = wait_status(cluster), cluster.latest("aspects")
    assert sum(bool(domain.listings or domain.labels) for domain in status.domains.values()) == 12 + 1
    shared = [own for n in range(300) if (own := events[f"f{n}"])["domain"] == "_shared"]
    assert len(shared) == 300 - sum(name.startswith("flood") for name in status.domains) > 0
    assert all(own["category_path"] == f"flood > leaf {own['id'][1:]}" for own in shared)
    assert any(f"{len(shared)} records are in the shared domain" in own for own in status.warnings)
    assert events["f300"]["domain"] == "lamps" and "too_many_domains" not in reasons(cluster).values()
    plans = [ask(cluster, lambda own, name=name: own.preview_replay(name)) for name in ("_shared", "Bikes")]
    assert (plans[0].listings, plans[0].live, plans[1].domains) == (len(shared), len(shared), ["bikes"])
    found = json.loads(cluster.run("inspect", "--json").stdout)
    assert found["suggested"] == {"domain_depth": 1} and found["flags"].endswith("--domain-depth 1")
    cluster.produce("listings", [(f"f{n}", None) for n in range(301)])


def test_a_restart_with_an_empty_folder_restores_everything(cluster):
    # Earlier tests leave models to make and listings to refresh, whose events would count as the restart's.
    ask(cluster, lambda client: client.induce())

    def at_rest(status):
        return all(own.model == own.latest and not own.stale for own in status.domains.values())

    before = wait_status(cluster, at_rest, "the refresh to end").domains
    emitted = len(cluster.read("aspects"))
    assert cluster.workers[0].stop() == 0
    stopped = cluster.status()
    assert stopped["domains"]["bikes"]["listings"] == 300 and "No worker" in stopped["problems"][0]
    cluster.start_worker(*FLAGS)
    (made,) = ask(cluster, lambda client: client.induce("bikes"))
    assert made.digest == before["bikes"].digest
    assert len(cluster.read("aspects")) == emitted
    cluster.produce("listings", [(SAMPLE[1]["id"], None)])
    after = wait_status(cluster).domains
    gone = SAMPLE[1]["domain"]
    assert {name: d.listings + (name == gone) for name, d in after.items() if name in before} == {
        name: d.listings for name, d in before.items()
    }
    assert not any("Traceback" in worker.log for worker in cluster.workers)
