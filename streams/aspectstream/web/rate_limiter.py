"""Keeps the work that browsers ask for to a small share of the worker, however many they are."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aspectstream.web.responses import RequestError

MAX_WAITING = 16
MAX_REST_SECONDS = 1.0


class RateLimiter:
    """Admits one job at a time, and then rests for `rest` times as long as the job took."""

    def __init__(self, rest: float) -> None:
        self._rest = rest
        self._lock = asyncio.Lock()
        self._jobs = 0
        self._opens_at = 0.0

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        if self._jobs > MAX_WAITING:
            raise RequestError(429, "busy", f"{MAX_WAITING} requests are already waiting. Try again shortly.")
        self._jobs += 1
        try:
            async with self._lock:
                await asyncio.sleep(self._opens_at - time.monotonic())
                started = time.monotonic()
                try:
                    yield
                finally:
                    ended = time.monotonic()
                    self._opens_at = ended + min((ended - started) * self._rest, MAX_REST_SECONDS)
        finally:
            self._jobs -= 1
