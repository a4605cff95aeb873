import json
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "facets.py"


def test_the_example_builds_facets_of_live_listings_without_what_they_lack(cluster):
    cluster.start_worker()
    records = [
        {"id": "a", "text": "Two bedroom house with a large garden. No parking."},
        {"id": "b", "text": "Three bedroom house with a garage."},
        {"id": "b", "text": "Two bedroom house with a small garden."},
        {"id": "sold", "text": "Five bedroom house with a cellar."},
        ("sold", None),
    ]
    cluster.produce("listings", [(None, records[0]), *records[1:]])
    cluster.wait_drained()
    assert any(aspect["negated"] for aspect in cluster.wait_for_events("aspects", 3)["a"]["aspects"])

    command = [sys.executable, EXAMPLE, cluster.broker, cluster.prefix + "aspects"]
    assert json.loads(subprocess.check_output(command, timeout=120)) == {
        "bedroom count": {"2": 2},
        "feature": {"house": 2, "bedroom": 2, "garden": 2},
        "garden": {"large": 1, "small": 1},
    }
