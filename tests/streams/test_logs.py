import json
import subprocess
import sys

SCRIPT = r"""
import logging, sys, warnings
from aspectstream.logs import configure_logging
configure_logging("info", sys.argv[1])
logging.getLogger("aiokafka.consumer").info("chatter")
logging.getLogger("aspectstream").info("two\nlines, %s", "half \ud83d")
warnings.warn("old")
try:
    1 / 0
except ZeroDivisionError:
    logging.getLogger("faust.app").exception("crashed")
"""


def log(log_format):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, log_format], capture_output=True, text=True, check=True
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
