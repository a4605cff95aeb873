"""Runs a job over batches of listings, in order, in this process or in several."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from aspectmodels.core.errors import AspectError
from aspectmodels.core.records import Label, Listing

BATCH_CHARS = 60_000
BATCH_RECORDS = 256
# Starting a process costs about as much as this many batches.
_WORTH_A_POOL = 16

Record = TypeVar("Record", Listing, Label)
Result = TypeVar("Result")

_pool_job: Any = None


def batched(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record.text)
        if size >= BATCH_CHARS or len(batch) >= BATCH_RECORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def run_batches(
    job: Callable[[list[Listing]], Result], listings: Iterable[Listing], jobs: int
) -> Iterator[tuple[int, Result]]:
    """Each batch's size and result. `jobs` of 0 means every core; only a few batches are held at once."""
    if jobs < 0:
        raise AspectError(f"The number of jobs is {jobs}. Give 1 or more, or 0 for every core.")
    jobs = jobs or os.cpu_count() or 1
    batches = batched(listings)
    first = list(islice(batches, _WORTH_A_POOL)) if jobs > 1 else []
    if len(first) < _WORTH_A_POOL:
        yield from ((len(batch), job(batch)) for batch in chain(first, batches))
        return
    pending: deque[tuple[int, Future[Result]]] = deque()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _adopt, (job,)) as pool:
        for batch in chain(first, batches):
            pending.append((len(batch), pool.submit(_run, batch)))
            if len(pending) > 2 * jobs:
                size, future = pending.popleft()
                yield size, future.result()
        for size, future in pending:
            yield size, future.result()


def collect_garbage_seldom() -> None:
    """For a process of our own: analysis makes no cycles, and scanning the model for them costs a tenth."""
    gc.freeze()
    # Young objects are few enough to scan in milliseconds. Those that survive are mostly caches and models.
    gc.set_threshold(10_000, 1_000)


def _adopt(job: object) -> None:
    """Keeps the job in a pool's process, so that its model crosses over and loads once."""
    global _pool_job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _pool_job = job
    collect_garbage_seldom()


def _run(batch: list[Listing]) -> Any:
    return _pool_job(batch)
