import json
import re
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families
from tests.deploy.files import DEPLOY, alerts, load, queries
from tests.e2e.web.site import LISTINGS, TOKEN, request
from tests.programs import program, run

from aspectstream.local.processes import free_port, spawn, stop


def scrape(site):
    texts = [request(worker, "/metrics")[2] for worker in site.workers]
    return [family for text in texts for family in text_string_to_metric_families(text)]


def test_every_metric_in_a_rule_or_a_panel_exists(site):
    served = {sample.name for family in scrape(site) for sample in family.samples}
    named = set(re.findall(r"\b(?:aspectstream|process)_\w+", " ".join(queries())))
    assert len(named) > 10 and not named - served


def test_the_docs_list_every_metric(site):
    ours = {family.name for family in scrape(site) if family.name.startswith("aspectstream_")}
    section = (DEPLOY.parent / "docs/monitoring.md").read_text().split("## Metrics")[1].split("## Alerts")[0]
    documented = {f"aspectstream_{name}" for name in re.findall(r"^\| `(\w+?)(?:_total)?` ", section, re.M)}
    assert documented == {name for name in ours if not name.endswith("_created")}


@pytest.mark.programs
def test_prometheus_scrapes_the_workers_and_answers_every_query(site, tmp_path):
    config = load("prometheus/prometheus.yml")
    (job,) = config["scrape_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}" for worker in site.workers]}]
    job["authorization"]["credentials_file"] = "token"
    config["global"]["scrape_interval"] = "1s"
    (tmp_path / "token").write_text(TOKEN)
    (tmp_path / "alerts.yml").write_text((DEPLOY / "prometheus/alerts.yml").read_text())
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(config))
    assert run("promtool", "check", "config", tmp_path / "prometheus.yml").returncode == 0
    address = f"127.0.0.1:{free_port()}"

    def ask(path, **query):
        with urlopen(f"http://{address}/api/v1/{path}?{urlencode(query)}", timeout=60) as response:
            return json.load(response)["data"]

    def value(query):
        try:
            return sum(float(series["value"][1]) for series in ask("query", query=query)["result"])
        except OSError:
            return 0

    flags = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data"]
    server = spawn([program("prometheus"), *flags, f"--web.listen-address={address}"], tmp_path / "log")
    try:
        site.wait(lambda: value("count(count_over_time(aspectstream_ready[1m]) > 1)") == 2, "two scrapes")
        assert value('aspectstream_records_total{outcome="processed"}') >= len(LISTINGS)
        assert value("aspectstream_latency_seconds_count") >= len(LISTINGS)
        assert value('aspectstream_dead_letters_total{reason="bad_json"}') == 2
        assert value('aspectstream_table_entries{table="listings"}') >= len(LISTINGS)
        assert len(ask("rules")["groups"][0]["rules"]) == len(alerts())
        # Alerts and the mark of a new model are rightly empty here; every panel has data.
        conditional = {alert["expr"] for alert in alerts()}
        empty = [query for query in queries() if not ask("query", query=query)["result"]]
        assert [query for query in empty if query not in conditional and "changes(" not in query] == []
    finally:
        stop(server)
