import json
import sys
import urllib.request
from pathlib import Path

import pytest
from confluent_kafka.admin import ConfigResource
from tests.e2e.cluster import wait_for
from tests.programs import program

from aspectstream.local.processes import free_port, spawn, stop

EXAMPLE = Path(__file__).parents[2] / "examples" / "search.py"
HOMES = {
    "big": "Three bedroom house with a large garden and off street parking.",
    "small": "One bedroom flat with a balcony and allocated parking.",
    "denied": "Two bedroom house with a large garden. No parking.",
    "possible": "Four bedroom house with a large garden, and potential for parking.",
    "updated": "Two bedroom flat with a balcony. No parking.",
    "sold/1": "Five bedroom house with a garden and ample parking.",
}
CARS = {
    "low": "2016 Honda Civic LX, 42,000 miles, automatic, silver.",
    "high": "2012 Ford Focus SE, 120k miles, automatic, black.",
    "manual": "2018 Mazda 3 hatchback, 35,500 miles, manual, red.",
    "auto": "2019 Subaru Outback. Mileage: 58,000 miles. Transmission: automatic.",
    "form": "2020 Toyota Corolla, blue, one owner.",
}
SCHEMA = '[facets.transmission]\nvalues = ["automatic", "manual"]\n'


@pytest.fixture
def search(cluster, tmp_path):
    """The ids that a filter finds, in a real Meilisearch that the example keeps in step."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = ["--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--db-path", str(tmp_path / "index")]
    options += ["--dump-dir", str(tmp_path / "dumps")]

    def ask(path, body=None):
        request = urllib.request.Request(url + path, body, {"Content-Type": "application/json"})
        try:
            return json.load(urllib.request.urlopen(request, timeout=30))
        except OSError:
            return {}

    def ids(expression):
        found = ask("/indexes/listings/search", json.dumps({"filter": expression}).encode())
        return {hit["id"] for hit in found.get("hits", ())}

    (tmp_path / "cars.toml").write_text(SCHEMA)
    cluster.start_worker("--documents", "--overrides", tmp_path / "cars.toml")
    started = [spawn([program("meilisearch"), *options], tmp_path / "meilisearch.log")]
    try:
        wait_for(lambda: ask("/health"), "Meilisearch")
        command = [sys.executable, str(EXAMPLE), cluster.broker, cluster.prefix + "listing-documents", url]
        started.append(spawn(command, tmp_path / "example.log"))
        yield ids
    finally:
        for process in reversed(started):
            stop(process)


@pytest.mark.programs
def test_shoppers_filters_follow_updates_and_deletions(cluster, search):
    def finds(expression, expected):
        cluster.wait(lambda: search(expression) == expected, f"{expression} to give {expected}")

    records = [{"id": id, "domain": "homes", "text": text} for id, text in HOMES.items()]
    records += [{"id": id, "domain": "cars", "text": text} for id, text in CARS.items()]
    records[-1]["attributes"] = {"transmission": "automatic", "mileage": "21,000 miles"}
    cluster.produce("listings", records)
    homes, cars = "bedroom_num >= 2 AND has_parking = true", "mileage_mi < 60000 AND transmission = automatic"
    finds(homes, {"big", "sold/1"})
    finds(cars, {"low", "auto", "form"})

    update = {"id": "updated", "domain": "homes", "text": "Two bedroom flat with a balcony and parking."}
    driven = {"id": "low", "domain": "cars", "text": CARS["low"].replace("42,000", "62,000")}
    cluster.produce("listings", [update, driven, ("sold/1", None)])
    finds(homes, {"big", "updated"})
    finds(cars, {"auto", "form"})

    cluster.run("replay")
    cluster.wait_drained()
    documents = cluster.latest("listing-documents")
    assert documents["sold/1"] is None
    assert [documents[id].get("has_parking") for id in ("big", "denied")] == [True, False]
    assert documents["possible"].get("has_parking") is not True
    finds(homes, {"big", "updated"})
    finds(cars, {"auto", "form"})

    topic = ConfigResource("topic", cluster.prefix + "listing-documents")
    (config,) = cluster.administer(lambda admin: admin.describe_configs([topic]))
    assert config["cleanup.policy"].value == "compact"
