import json
import subprocess
import sys

SCRIPT = r"""
import logging, sys, warnings
from aspectstream.logs import configure_logging
configure_logging(*sys.argv[1:])
logging.getLogger("aiokafka.conn").debug("password")
logging.getLogger("aiokafka.consumer").info("chatter")
logging.getLogger("aspectstream").info("two\nlines, %s", "half \ud83d")
warnings.warn("old")
try:
    1 / 0
except ZeroDivisionError:
    logging.getLogger("faust.app").exception("crashed")
"""


def log(log_format, level="info", script=SCRIPT):
    done = subprocess.run(
        [sys.executable, "-c", script, level, log_format], capture_output=True, text=True, check=True
    )
    assert done.stdout == ""
    return done.stderr


def test_each_json_record_is_one_line():
    info, warning, error = map(json.loads, log("json").splitlines())
    assert info.pop("time").endswith("+00:00")
    assert info == {"level": "info", "logger": "aspectstream", "message": "two\nlines, half \ud83d"}
    assert warning["level"] == "warning" and "old" in warning["message"]
    assert "ZeroDivisionError" in error["exception"]


def test_libraries_are_heard_only_when_they_warn():
    text = log("text")
    assert "crashed" in text and "chatter" not in text


def test_debugging_does_not_print_requests_to_kafka():
    text = log("text", "debug")
    assert "chatter" in text and "password" not in text


def test_a_library_s_repeats_are_dropped_and_ours_are_not():
    repeats = "logging.getLogger('aiokafka').error('node %d', n % 2), logging.warning('ours')"
    text = log("text", script=f"{SCRIPT}\nfor n in range(9): {repeats}")
    assert [text.count(words) for words in ("node 0", "node 1", "ours")] == [1, 1, 9]
