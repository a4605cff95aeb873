"""A worker on a machine whose clock is wrong, or that cannot fetch a pipeline."""

import socket
import sys
from pathlib import Path

import pytest
from tests.e2e.cluster import COMMAND
from tests.e2e.inside import wait_status

from aspectmodels.core.cache import cache_dir
from aspectmodels.resources.pipelines import fetch_vectors, locate_pipeline
from aspectmodels.text import vectors

SKEWED = """
import time
time.time = lambda real=time.time: real() + {}
from aspectstream.cli.main import main
main()
"""


@pytest.mark.parametrize("skew", [-600, 600])
def test_a_worker_is_alive_while_it_beats_whatever_its_clock_says(cluster, skew):
    worker = cluster.start_worker("--partitions", 1, command=[sys.executable, "-c", SKEWED.format(skew)])
    cluster.produce("listings", [{"id": 1, "text": "A large garden"}])
    cluster.run("induce")
    status = cluster.status()
    assert (len(status["workers"]), status["problems"]) == (1, [])
    worker.kill()
    assert "No worker is running" in cluster.status()["problems"][0]


def test_french_records_wait_for_their_pipeline_while_english_ones_flow(cluster, tmp_path):
    fetch_vectors()
    english, french = (Path(locate_pipeline(lang)) for lang in ("en", "fr"))
    (cache := tmp_path / "cache").mkdir()
    for folder in (english, cache_dir() / vectors.FOLDER):
        (cache / folder.name).symlink_to(folder)
    text = "Le corpus contient des phrases."
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        channel = f"http://127.0.0.1:{closed.getsockname()[1]}/channel"
        env = {"ASPECTSTREAM_CACHE_DIR": str(cache), "ASPECTSTREAM_CONDA_CHANNEL": channel}
        worker = cluster.start_worker("--partitions", 1, env=env, command=COMMAND)
        cluster.produce(
            "labels", [{"id": "x", "lang": "fr", "text": text, "start": 3, "end": 9, "label": True}]
        )
        cluster.produce("listings", [{"id": n, "lang": "fr", "text": text} for n in range(256)])
        cluster.produce("listings", [("0", None), {"id": "en", "text": "A large garden"}])
        cluster.wait(lambda: (now := cluster.status())["lag"] == 256 and now["warnings"], "the wait")
        assert "Could not fetch" in cluster.status()["problems"][0]
        assert cluster.latest("aspects").keys() == {"0", "en"} and worker.log.count("Fetching") < 10

        assert worker.stop() == 0
        cluster.start_worker(env=env, command=COMMAND)
        cluster.wait(lambda: cluster.status()["warnings"], "another try")
        (cache / french.name).symlink_to(french)
        status = wait_status(cluster, lambda status: not status.problems)
    assert (status.domains["default"].listings, status.domains["default"].labels, status.dead_letters) == (
        256,
        1,
        0,
    )
    events = cluster.latest("term-validations")
    assert [id for id, event in events.items() if not event] == ["0"] and len(events) == 257
