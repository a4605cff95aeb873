"""A pipeline that cannot be fetched is tried again now and then, and not once for each record."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from aspectmodels.resources import pipelines
from aspectmodels.resources.downloads import DownloadError

FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 300

log = logging.getLogger(__name__)

T = TypeVar("T")


class _Failure(NamedTuple):
    why: str
    fetch: Callable[[], object]


class Pipelines:
    """`recoveries` counts those that were fetched after a failure."""

    def __init__(self) -> None:
        self.recoveries = 0
        self._failures: dict[str, _Failure] = {}

    def locate(self, lang: str) -> str:
        return self._unless_failed(lang, partial(pipelines.locate_pipeline, lang))

    def fetch_vectors(self) -> None:
        self._unless_failed("en", pipelines.fetch_vectors)

    def warnings(self) -> list[str]:
        failures = self._failures.copy().items()
        return [f'Records in "{lang}" wait, and the worker keeps trying. {f.why}' for lang, f in failures]

    async def retry(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            await asyncio.sleep(pause)
            for lang, failure in list(self._failures.items()):
                with suppress(DownloadError):
                    await asyncio.to_thread(self._fetch, lang, failure.fetch)
                    del self._failures[lang]
                    self.recoveries += 1
            pause = min(2 * pause, LAST_RETRY_SECONDS) if self._failures else FIRST_RETRY_SECONDS

    def _unless_failed(self, lang: str, fetch: Callable[[], T]) -> T:
        if failure := self._failures.get(lang):
            raise DownloadError(failure.why)
        return self._fetch(lang, fetch)

    def _fetch(self, lang: str, fetch: Callable[[], T]) -> T:
        try:
            return fetch()
        except DownloadError as error:
            log.error("%s", error)
            self._failures[lang] = _Failure(str(error), fetch)
            raise
