import json
from pathlib import Path

import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def manifests():
    paths = (DEPLOY / "kubernetes").glob("*.yaml")
    return {manifest["kind"]: manifest for path in paths for manifest in yaml.safe_load_all(path.read_text())}


def alerts():
    return [rule for group in load("prometheus/alerts.yml")["groups"] for rule in group["rules"]]


def queries():
    """Every PromQL expression that we ship, with Grafana's variables filled in."""
    dashboard = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
    targets = [target for panel in dashboard["panels"] for target in panel["targets"]]
    found = [entry["expr"] for entry in [*alerts(), *targets, *dashboard["annotations"]["list"]]]
    found += [trigger["metadata"]["query"] for trigger in manifests()["ScaledObject"]["spec"]["triggers"]]
    return [query.replace("$__rate_interval", "1m").replace("$__range", "1h") for query in found]
