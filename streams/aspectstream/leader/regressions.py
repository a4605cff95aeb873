"""The leader reads a sample with each new version and a sound one, to find facets that were lost.

Reading listings shows a loss whatever its cause. It is done after the version serves, and at leisure,
so no induction or label waits for it.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from aspectmodels.core.errors import AspectError, BadModelError
from aspectmodels.core.events import AspectEvent
from aspectmodels.core.records import Listing
from aspectmodels.evaluation.comparison import (
    COMMON_LISTINGS,
    Answers,
    common_losses,
    is_corrected,
    with_overrides_of,
)
from aspectmodels.pipeline import Extractor
from aspectstream import topics
from aspectstream.cluster import model_store
from aspectstream.cluster.newest import sample_listings
from aspectstream.cluster.regressions import regression
from aspectstream.runtime.context import Context
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import post
from aspectstream.state.catalogue import Version
from aspectstream.state.control import FacetCheck

LOST_SHARE = 0.5
# While a version lacks this share of a facet, the next is also compared with the one that had it all.
ERODED_SHARE = 0.1
# Versions come in runs. A check waits for a run to end, but no longer than this.
STEADY_SECONDS, PATIENCE_SECONDS = 3, 30
# A live listing waits for one batch at most. After each, the check rests this many times as long as it read.
REST = 9
_TICK_SECONDS = 0.5
_BATCH_LISTINGS = 10

log = logging.getLogger(__name__)


def references(versions: Sequence[Version], note: FacetCheck | None) -> list[Version]:
    """To compare with, the sound one first. One that is no longer kept gives way to the next."""
    numbers = (note.sound, note.peak) if note else (0,)
    found = (next((entry for entry in versions if entry.version >= number), None) for number in numbers)
    return list({entry.key: entry for entry in found if entry}.values())


def verdict(version: int, new: Answers, earlier: dict[int, Answers]) -> FacetCheck:
    """`earlier` has the answers of the references, by their versions."""
    peak = next(reversed(earlier), version)
    for number, old in earlier.items():
        if losses := common_losses(old, new, LOST_SHARE):
            return FacetCheck(version, number, peak, len(new), losses)
    is_eroded = earlier and common_losses(earlier[peak], new, ERODED_SHARE)
    return FacetCheck(version, version, peak if is_eroded else version)


class FacetWatch:
    """`is_inducing` says whether this worker is making a model just now."""

    def __init__(self, context: Context, is_inducing: Callable[[], bool]) -> None:
        self._context, self._cluster, self._is_inducing = context, context.cluster, is_inducing

    async def run(self, tenure: Tenure) -> None:
        # By domain: since when it has waited, its version, and since when that has served.
        waiting: dict[str, tuple[float, int, float]] = {}
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            now, notes, seen, waiting = time.monotonic(), self._cluster.board.all(FacetCheck), waiting, {}
            for domain, entry in self._context.serving.entries.items():
                is_checked = domain in notes and notes[domain].version == entry.version
                if not is_checked and domain not in self._cluster.catalogue.pins:
                    first, version, since = seen.get(domain, (now, 0, now))
                    waiting[domain] = first, entry.version, since if version == entry.version else now
            due = [
                (first, domain)
                for domain, (first, _, since) in waiting.items()
                if now - since >= STEADY_SECONDS or now - first >= PATIENCE_SECONDS
            ]
            for _, domain in sorted(due):
                del waiting[domain]
                await self._attempt(tenure, domain)

    async def _attempt(self, tenure: Tenure, domain: str) -> None:
        cluster, notes = self._cluster, self._cluster.board.all(FacetCheck)
        before = notes.get(domain)
        try:
            note = await self._check(domain, before)
        except Exception as error:
            # No check is worth a worker.
            level = logging.INFO if isinstance(error, AspectError) else logging.WARNING
            log.log(level, "The facets of '%s' are checked later. %r", domain, error)
            await asyncio.sleep(PATIENCE_SECONDS)
            return
        await tenure.confirm()
        # A pin, a dismissal or the domain's removal may have come meanwhile.
        if note and notes.get(domain) == before and cluster.catalogue.latest(domain):
            await cluster.send([post(domain, note)])
            await cluster.sync()
            if found := regression(cluster.board, cluster.catalogue, domain):
                log.warning("%s", found.problem(domain))

    async def _check(self, domain: str, before: FacetCheck | None) -> FacetCheck | None:
        cluster, serving = self._cluster, self._context.serving
        if (served := serving[domain]).entry is None:
            return None
        version, tally = served.entry.version, cluster.board.tallies(topics.LISTINGS_WORK).get(domain)
        older = [
            own for own in cluster.versions(domain) if own.version < version and not serving.refuses(own)
        ]
        entries = references(older, before)
        if not entries or not tally or tally.rows < COMMON_LISTINGS:
            return verdict(version, [], {})
        await self._make_way()
        newest, earlier = await sample_listings(cluster, domain), {}
        sample = [own for own in newest if not is_corrected(served.model, own.text)]
        for entry in entries:
            try:
                old = await model_store.load(cluster, entry)
            except BadModelError:
                continue
            # The paper preset has no facets, and whoever chooses it asks for that.
            if old.preset == served.model.preset == "default":
                # Patterns take the longest to compile, and name no facet.
                old = replace(with_overrides_of(served.model, old), aspects=replace(old.aspects, patterns=()))
                extractor = await asyncio.to_thread(Extractor, old, serving.analyser, version=entry.version)
                earlier[entry.version] = await self._answers(extractor, sample)
        return verdict(version, await self._answers(served.extractor, sample) if earlier else [], earlier)

    async def _answers(self, extractor: Extractor, sample: Sequence[Listing]) -> Answers:
        def read(listings: Sequence[Listing]) -> tuple[list[AspectEvent], float]:
            started = time.thread_time()
            return extractor.extract(listings), time.thread_time() - started

        answers = []
        for at in range(0, len(sample), _BATCH_LISTINGS):
            events, seconds = await self._context.serving.run(read, sample[at : at + _BATCH_LISTINGS])
            answers += [event.facets or () for event in events]
            await asyncio.sleep(REST * seconds)
            await self._make_way()
        return answers

    async def _make_way(self) -> None:
        """For an induction, but not for ever, as many domains' may follow each other."""
        deadline = time.monotonic() + STEADY_SECONDS
        while self._is_inducing() and time.monotonic() < deadline:
            await asyncio.sleep(_TICK_SECONDS)
