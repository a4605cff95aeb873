"""Faults for tests to inject. Nothing here acts unless an ASPECTSTREAM_TEST_* variable is set."""

import os
import signal
from collections import Counter
from typing import Literal

Point = Literal[
    "intake-forwarded",
    "analysed",
    "sending",
    "outputs-acked",
    "changelog-acked",
    "memory-updated",
    "committed",
    "counts-written",
    "inducing",
    "model-chunks-written",
    "model-published",
    "replay-checkpoint",
]

_SIGNALS = {"ASPECTSTREAM_TEST_CRASH": "SIGKILL", "ASPECTSTREAM_TEST_PAUSE": "SIGSTOP"}
_ARMED = {os.environ[variable]: name for variable, name in _SIGNALS.items() if variable in os.environ}
_passes: Counter[str] = Counter()


def reach(point: Point) -> None:
    """A variable set to POINT:N kills or stops this process the Nth time that it passes the point."""
    if _ARMED:
        _passes[point] += 1
        if name := _ARMED.get(f"{point}:{_passes[point]}"):
            os.kill(os.getpid(), signal.Signals[name])
