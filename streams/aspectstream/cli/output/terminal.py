"""Messages, progress and results on the standard streams."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

LOG_SECONDS = 10

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], str(text))


def say(message: str) -> None:
    sys.stdout.flush()  # on a terminal, the results so far belong above the message
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def write_line(line: bytes) -> None:
    """Results are UTF-8, whatever the locale."""
    sys.stdout.buffer.write(line + b"\n")


@contextmanager
def progress(*, beside_results: bool = False) -> Iterator[Callable[[str, int], None]]:
    """Gives a function of a phase and the records done in it: a live line, or a log line now and then."""
    if not sys.stderr.isatty() or (beside_results and sys.stdout.isatty()):
        yield _logged_progress()
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
        task = live.add_task("starting")
        yield lambda phase, done: live.update(task, description=f"{phase}: {done:,}")


def counting(phase: str, items: Iterable[Item], advance: Callable[[str, int], None]) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        advance(phase, done)


def _logged_progress() -> Callable[[str, int], None]:
    due = time.monotonic() + LOG_SECONDS

    def log(phase: str, done: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + LOG_SECONDS
            say(f"{phase}: {done:,}")

    return log
