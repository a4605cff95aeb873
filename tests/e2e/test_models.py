"""The life of a model, on one worker that these tests share. Each uses a domain of its own."""

import base64
import json
import random
import time
from itertools import islice

import pytest
from confluent_kafka import Producer
from msgspec.structs import replace
from tests.e2e.inside import ask, wait_model, wait_status

from aspectmodels import learn
from aspectmodels.storage.model import DomainModel, Model
from aspectstream.cluster import model_store
from aspectstream.demo.composer import listings
from aspectstream.state.catalogue import version_message

KEEP = 3
GARDENS = ["A house with a large garden and a modern kitchen."] * 6


@pytest.fixture(scope="module")
def cluster(module_cluster):
    (overrides := module_cluster.folder / "overrides").mkdir()
    flags = ("--induce-interval", "1s", "--keep-models", KEEP, "--overrides", overrides, "--max-age", "1h")
    module_cluster.start_worker(*flags, "--min-score", 0.6)
    return module_cluster


def publish(cluster, domain, texts, start=0):
    records = [{"id": f"{domain}{n}", "domain": domain, "text": text} for n, text in enumerate(texts, start)]
    cluster.produce("listings", records)


def answer(cluster, domain, text=GARDENS[0]):
    """The event of a listing, which updates the domain's first."""
    publish(cluster, domain, [text])
    wait_status(cluster)
    return cluster.latest("aspects")[f"{domain}0"]


def induce(cluster, domain):
    return ask(cluster, lambda client: client.induce(domain))[0]


def test_pin_diff_unpin_and_pruning(cluster):
    publish(cluster, "pins", GARDENS)
    old = wait_model(cluster, "pins", 6).model
    cluster.run("model", "pin", old, "--domain", "pins")
    publish(cluster, "pins", ["It has a double garage."] * 6, start=6)
    wait_status(cluster)
    newest = [induce(cluster, "pins").version for _ in range(KEEP + 1)][-1]
    assert answer(cluster, "pins")["model"]["version"] == old
    assert "+ GARAGE" in cluster.run("model", "diff", old, newest, "--domain", "pins").stdout

    def kept():
        return json.loads(cluster.run("model", "list", "--domain", "pins", "--json").stdout)

    versions = cluster.wait(lambda: len(found := kept()) == KEEP + 1 and found, "pruning")
    assert (versions[0]["version"], versions[0]["serving"], versions[0]["pinned"]) == (old, True, True)
    assert "These are kept" in cluster.run("model", "pin", old + 1, "--domain", "pins", check=False).stderr
    cluster.run("model", "unpin")
    assert answer(cluster, "pins")["model"]["version"] >= newest


def test_an_imported_model_serves_a_young_stream_and_exports_unchanged(cluster, tmp_path):
    model = learn((listing for listing in islice(listings(), 200) if listing["domain"] == "bikes"), jobs=1)
    model.save(tmp_path / "in")
    cluster.run("model", "import", tmp_path / "in")
    assert answer(cluster, "bikes", "a steel frame")["model"] == {"version": 1, "provisional": False}
    # Once a later listing has had its induction, this domain has been passed over.
    publish(cluster, "later", GARDENS)
    wait_model(cluster, "later", 6)
    cluster.run("model", "export", "--domain", "bikes", "--out", tmp_path / "out")
    assert Model.load(tmp_path / "out") == model
    assert induce(cluster, "bikes").listings == 1


def test_a_20_mb_model_gets_through_a_default_broker(cluster):
    noise = base64.b64encode(random.Random(0).randbytes(20_000_000)).decode()
    model = replace(DomainModel.blank(), listings=1000, orthography={"noise": noise})
    entry = ask(cluster, lambda client: client.import_model("large", model))
    assert entry.size > 20_000_000
    assert answer(cluster, "large")["model"] == {"version": 1, "provisional": False}


@pytest.mark.parametrize("harm", ["damaged", "newer", "missing", "garbled"])
def test_a_bad_model_is_refused_while_the_last_good_one_serves(cluster, harm):
    good = replace(DomainModel.blank(), listings=1000)
    packed = model_store.Packed.of(harm, good)

    async def spoil(client):
        first = await client.import_model(harm, good)
        if harm in ("missing", "garbled"):
            changes = {"chunks": [10**9]} if harm == "missing" else {"sha256": "0"}
            await client.send([version_message(replace(first, key=harm, version=2, **changes))])
        else:
            content = packed.content[:-9] if harm == "damaged" else b"ASPMODEL\0\x63" + packed.content[10:]
            await model_store.publish(client, harm, 2, replace(packed, content=content), "import", held=True)

    ask(cluster, spoil)
    status = wait_status(cluster, lambda s: any(f"Version 2 of '{harm}'" in p for p in s.problems))
    assert (status.domains[harm].model, status.domains[harm].latest) == (1, 2)
    assert answer(cluster, harm)["model"]["version"] == 1
    assert induce(cluster, harm).version == 3
    assert not any(harm + "'" in problem for problem in wait_status(cluster).problems)


def test_overrides_are_live_and_a_failed_induction_is_reported_and_retried(cluster):
    publish(cluster, "own", GARDENS)
    wait_model(cluster, "own", 6)
    assert "KITCHEN" in {aspect["label"] for aspect in answer(cluster, "own")["aspects"]}
    (file := cluster.folder / "overrides" / "own.toml").write_text("block = [")
    status = wait_status(cluster, lambda s: s.domains["own"].error)
    assert "own.toml" in status.domains["own"].error
    old = status.domains["own"].latest
    assert answer(cluster, "own")["model"]["version"] == old
    assert "own.toml" in cluster.run("induce", "--domain", "own", check=False).stderr
    file.write_text('block = ["kitchen"]')
    wait_status(cluster, lambda s: s.workers[0].models["own"] > old and not s.domains["own"].error)
    labels = {aspect["label"] for aspect in answer(cluster, "own")["aspects"]}
    assert "GARDEN" in labels and "KITCHEN" not in labels


def test_min_score_reaches_the_events(cluster):
    publish(cluster, "scores", [listing["text"] for listing in islice(listings(), 200)])
    wait_model(cluster, "scores", 200)
    events = [event for id, event in cluster.latest("aspects").items() if id.startswith("scores")]
    assert min(aspect["score"] for event in events for aspect in event["aspects"]) >= 0.6


def test_heads_fade_with_deletions_and_with_age(cluster):
    def heads(listings):
        wait_model(cluster, "market", listings)
        return ask(cluster, lambda client: client.model("market")).aspects.heads.keys()

    publish(cluster, "market", [*GARDENS, "It has a double garage."])
    producer = Producer(cluster.client_config)
    old = json.dumps({"id": "old", "domain": "market", "text": "It has a heated pool."})
    producer.produce(cluster.prefix + "listings", old, timestamp=int((time.time() - 7200) * 1000))
    assert producer.flush(60) == 0
    cluster.wait(lambda: "old" in cluster.latest("aspects"))
    cluster.wait(lambda: "garage" in (found := heads(7)) and "pool" not in found, "the old listing to expire")
    cluster.produce("listings", [("market6", None)])
    assert "garage" not in heads(6)
    assert cluster.latest("aspects")["old"] is not None
