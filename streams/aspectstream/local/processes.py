"""Child processes that end when we do."""

import ctypes
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

LOOPBACK = "127.0.0.1"
_PR_SET_PDEATHSIG = 1


def spawn(command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Start a child that Ctrl-C does not reach, so that children can be stopped in order.

    On Linux it gets SIGTERM when the calling thread ends, even by kill -9.
    """
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
    with log.open("ab") as output:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=env,
            start_new_session=True,
            preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)) if prctl else None,
        )


def stop(process: subprocess.Popen[bytes], patience: float = 30) -> None:
    """Ask the process to end. Kill it after `patience` seconds, or at another Ctrl-C."""
    process.terminate()
    try:
        process.wait(patience)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        process.kill()
        process.wait()


def interrupt_on_termination() -> None:
    """Make SIGTERM and a closed terminal clean up as Ctrl-C does."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def free_port(preferred: int = 0) -> int:
    """`preferred` if nothing listens there, or else any free port."""
    try:
        with socket.create_server((LOOPBACK, preferred)) as probe:
            # Closing first leaves the port in TIME_WAIT. For a minute the system then gives it to no other
            # socket, while a server that asks for it by number can listen there.
            with socket.create_connection(probe.getsockname()):
                probe.accept()[0].close()
            return int(probe.getsockname()[1])
    except OSError:
        if not preferred:
            raise
        return free_port()
