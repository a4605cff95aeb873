"""Loops that must run for as long as a worker does."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import TypeVar

from aspectstream.kafka.problems import KafkaProblem, TopicRefusal

RETRY_SECONDS = 2.0
PATIENCE_SECONDS = 120.0

log = logging.getLogger(__name__)
T = TypeVar("T")


async def first_of(*jobs: Coroutine[object, object, None]) -> None:
    """Run until one of them ends, and cancel the others."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            if not ended.cancelled():
                ended.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def together(*duties: Coroutine[object, object, None]) -> None:
    """Run until cancelled. A duty that ends, however quietly, is a failure of them all."""
    await first_of(*duties)
    raise RuntimeError("A duty ended.")


async def patiently(duty: Callable[[], Awaitable[T]]) -> T:
    """Start it again while Kafka is briefly away, as when a broker restarts."""
    first_failure = last_failure = float("-inf")
    while True:
        try:
            return await duty()
        except TopicRefusal:
            raise
        except KafkaProblem as problem:
            now = time.monotonic()
            if now - last_failure > PATIENCE_SECONDS:
                first_failure = now
                log.warning("%s Trying again for up to %.0f s.", problem, PATIENCE_SECONDS)
            if now - first_failure > PATIENCE_SECONDS:
                raise
            last_failure = now
        await asyncio.sleep(RETRY_SECONDS)
