"""The processes of `jobs`, and how they end."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from tests.e2e.cluster import DEADLINE, wait_for
from tests.e2e.demo import is_running

from aspectmodels.batches import BATCH_RECORDS, run_batches
from aspectmodels.core.errors import AspectError, BadRecordError
from aspectmodels.core.records import Listing

LISTINGS = [Listing(str(number), "oak") for number in range(50 * BATCH_RECORDS)]
ROOT = Path(__file__).parents[2]


def first_id(batch):
    return batch[0].id


def refuse(batch):
    raise BadRecordError("no_oak", "Give elm.")


def die(batch):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(batch):
    print("busy", flush=True)
    threading.Event().wait()


def test_results_come_in_order_and_a_reader_who_stops_leaves_no_process():
    expected = [(BATCH_RECORDS, listing.id) for listing in LISTINGS[::BATCH_RECORDS]]
    assert list(run_batches(first_id, LISTINGS, 2)) == expected
    results = run_batches(first_id, LISTINGS, 2)
    assert next(results) == expected[0] and len(multiprocessing.active_children()) == 2
    results.close()
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize(
    ("job", "raised", "message"),
    [(refuse, BadRecordError, "Give elm"), (die, AspectError, "killed by signal 9.*memory.*fewer --jobs")],
)
def test_a_failure_in_a_process_is_an_error_with_the_remedy(job, raised, message):
    with pytest.raises(raised, match=message):
        list(run_batches(job, LISTINGS, 2))
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_busy_processes_end_with_their_parent_and_in_silence(ending):
    script = "from tests.models.test_batches import *; list(run_batches(hang, LISTINGS, 2))"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as parent:
        assert parent.stdout.readline().startswith(b"busy")
        children = psutil.Process(parent.pid).children()
        try:
            parent.send_signal(ending)
            wait_for(lambda: not any(map(is_running, children)), "the processes to end", timeout=30)
        finally:
            for child in filter(is_running, children):
                child.kill()
        assert len(children) >= 2 and parent.communicate(timeout=DEADLINE)[1] == b""


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from tests.models.test_batches import *\nlist(run_batches(first_id, LISTINGS, 2))\n")
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True, timeout=DEADLINE)
    assert "AspectError" in done.stderr.splitlines()[-1] and "__main__" in done.stderr.splitlines()[-1]
