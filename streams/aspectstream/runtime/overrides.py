"""A domain's overrides as they are now: its file in the --overrides folder, with its corrections on top."""

import time

from aspectmodels.core.errors import AspectError
from aspectmodels.core.overrides import Overrides, load_overrides
from aspectstream.cluster.link import Link
from aspectstream.state.corrections import Correction, corrected

READ_SECONDS = 2


class CurrentOverrides:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._files: dict[str, Overrides] | AspectError = {}
        self._read = 0.0
        self._kept: dict[str, tuple[Overrides, list[Correction], Overrides]] = {}

    def file(self, domain: str, *, fresh: bool = False) -> Overrides | None:
        """Without the corrections. It raises while any file is broken."""
        folder = self._link.settings.overrides
        if folder and (fresh or time.monotonic() - self._read > READ_SECONDS):
            self._read = time.monotonic()
            try:
                self._files = load_overrides(folder)
            except AspectError as error:
                self._files = error
        if isinstance(self._files, AspectError):
            raise AspectError(str(self._files))
        return self._files.get(domain)

    def of(self, domain: str, *, fresh: bool = False) -> Overrides | None:
        """It raises while any file is broken."""
        file = self.file(domain, fresh=fresh)
        if not (corrections := self._link.catalogue.corrections(domain)):
            self._kept.pop(domain, None)
            return file
        given = file or Overrides()
        if self._kept.get(domain, ())[:2] != (given, corrections):
            self._kept[domain] = given, corrections, corrected(given, corrections)
        return self._kept[domain][2]
