"""Which topic the workers read, and how. They say so on the board, so that commands need no flags."""

import logging
import time
from dataclasses import replace

from msgspec import convert

from aspectmodels.core.errors import AspectError
from aspectstream import topics
from aspectstream.cluster.link import Link
from aspectstream.cluster.status import live_workers
from aspectstream.settings import SOURCE_SETTINGS, Settings
from aspectstream.state.board import post
from aspectstream.state.control import Source

log = logging.getLogger(__name__)


def source_of(settings: Settings) -> Source:
    return convert(settings, Source, from_attributes=True)


def adopt_source(link: Link) -> None:
    """For a command. A registry of its own stays, so its password goes to no address from the board."""
    if (source := link.board.all(Source).get(topics.LISTINGS)) is not None:
        theirs = {name: getattr(source, name) for name in SOURCE_SETTINGS}
        theirs["schema_registry"] = link.settings.schema_registry or source.schema_registry
        link.use(replace(link.settings, **theirs))


async def announce_source(link: Link) -> None:
    """For a worker, before it joins. Two topics at once would each pass for the other's successor."""
    ours, theirs = source_of(link.settings), link.board.source()
    topic, former = link.settings.topic(topics.LISTINGS), theirs.topic(link.settings.prefix)
    if topic != former:
        await link.listen()
        # One that was killed a moment ago still looks alive.
        lifetime = max((beat.expires - beat.time for beat in live_workers(link.board)), default=0)
        deadline = time.monotonic() + lifetime
        await link.until(lambda: not live_workers(link.board) or time.monotonic() > deadline)
        if live_workers(link.board):
            raise _two_topics(former, topic)
    if link.board.domains() and topic != former:
        log.warning("Reading '%s' in place of '%s', whose listings stay until deleted.", topic, former)
    elif link.board.domains() and ours.mapping() != theirs.mapping():
        log.warning("Fields are read otherwise than before. Run `aspectstream replay` to count them so.")
    if link.board.all(Source).get(topics.LISTINGS) != ours:
        await link.send([post(topics.LISTINGS, ours)])
        await link.sync()


def check_source(link: Link) -> None:
    """Of two workers that started at once, the one that announced first stops."""
    ours, source = link.settings.topic(topics.LISTINGS), link.board.all(Source).get(topics.LISTINGS)
    if source and (theirs := source.topic(link.settings.prefix)) != ours:
        raise _two_topics(theirs, ours)


def _two_topics(theirs: str, ours: str) -> AspectError:
    return AspectError(
        f"Other workers read '{theirs}', and this one is to read '{ours}'. "
        "Give all the same --listings-topic, or stop the others first."
    )
