"""A pipeline that cannot be fetched is tried again now and then, and not once for each record."""

import asyncio
import logging
from contextlib import suppress

from aspectmodels import pipelines
from aspectmodels.downloads import DownloadError

FIRST_RETRY_SECONDS = 5
LAST_RETRY_SECONDS = 300

log = logging.getLogger(__name__)


class Pipelines:
    """`recoveries` counts those that were fetched after a failure."""

    def __init__(self) -> None:
        self.recoveries = 0
        self._failures: dict[str, str] = {}

    def locate(self, lang: str) -> str:
        if failure := self._failures.get(lang):
            raise DownloadError(failure)
        return self._fetch(lang)

    def warnings(self) -> list[str]:
        failures = self._failures.copy().items()
        return [f'Records in "{lang}" wait, and the worker keeps trying. {why}' for lang, why in failures]

    async def retry(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            await asyncio.sleep(pause)
            for lang in list(self._failures):
                with suppress(DownloadError):
                    await asyncio.to_thread(self._fetch, lang)
                    del self._failures[lang]
                    self.recoveries += 1
            pause = min(2 * pause, LAST_RETRY_SECONDS) if self._failures else FIRST_RETRY_SECONDS

    def _fetch(self, lang: str) -> str:
        try:
            return pipelines.locate_pipeline(lang)
        except DownloadError as error:
            log.error("%s", error)
            self._failures[lang] = str(error)
            raise
