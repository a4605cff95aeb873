"""The `aspectstream` command, forked from a process that has loaded its libraries.

Loading them takes seconds of CPU, and the tests start hundreds of commands and workers.
"""

import importlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from aspectstream import faults
from aspectstream.cli.main import main

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["tests.e2e.preload"])


class Fork:
    """What the tests use of `subprocess.Popen`. The streams are paths."""

    def __init__(self, args, env, stdin, stdout, stderr):
        self.args = args
        self._process = _server.Process(target=_become_command, args=(args, env, stdin, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def spawn(args, log, env):
    log.touch()
    return Fork(args, env, os.devnull, log, log)


def run(args, stdin, env, timeout):
    with tempfile.TemporaryDirectory() as folder:
        given, *printed = (Path(folder, name) for name in ("stdin", "stdout", "stderr"))
        given.write_text(stdin, "utf-8")
        fork = Fork(args, env, given, *printed)
        try:
            status = fork.wait(timeout)
        finally:
            fork.kill()
        return subprocess.CompletedProcess(args, status, *(path.read_text("utf-8") for path in printed))


def _become_command(args, env, stdin, stdout, stderr):
    for number, (path, mode) in enumerate([(stdin, "rb"), (stdout, "ab"), (stderr, "ab")]):
        with open(path, mode) as file:
            os.dup2(file.fileno(), number)
    # multiprocessing has closed the interpreter's own.
    sys.stdin = os.fdopen(0)
    os.environ.clear()
    os.environ.update(env)
    # It reads the environment as it is imported.
    importlib.reload(faults)
    threading.Thread(target=_end_with_the_tests, daemon=True).start()
    sys.argv = ["aspectstream", *args]
    main()


def _end_with_the_tests():
    multiprocessing.parent_process().join()
    os._exit(1)
