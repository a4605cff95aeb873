"""Where a domain's newest live listings lie. Only the tables know what is live, so their owners are asked."""

import asyncio
import uuid
from itertools import chain

from aspectmodels.core.errors import AspectError
from aspectmodels.core.records import Listing
from aspectstream import topics
from aspectstream.cluster.link import Link
from aspectstream.state.board import post
from aspectstream.state.control import Newest, Poll
from aspectstream.state.versions import Position

WAIT_SECONDS = 8
# Ids are spread by their hash, so a partition rarely holds this many more than twice its share.
SPARE = 25
# A later poll's answers serve an earlier one, so none asks for fewer.
POLLED = 500
SAMPLE_LISTINGS, SAMPLE_CHARS = 300, 200_000


async def newest_listings(link: Link, domain: str, count: int) -> list[Position]:
    """The newest first."""
    size, board = link.sizes[topics.LISTINGS_WORK], link.board
    names = [f"{number}/{domain}" for number in range(size)]
    await link.send([post(domain, Poll(uuid.uuid4().hex, min(count, 2 * count // size + SPARE)))])
    await link.sync()

    def answered() -> bool:
        """A later poll's answers serve as well."""
        poll, answers = board.all(Poll).get(domain), board.all(Newest)
        return bool(poll and all(name in answers and answers[name].token == poll.token for name in names))

    try:
        await asyncio.wait_for(link.until(answered), WAIT_SECONDS)
    except TimeoutError:
        raise AspectError(
            "Not every partition's owner has answered. Try again when the Overview shows all workers running."
        ) from None
    found = chain.from_iterable(board.all(Newest)[name].positions for name in names)
    return sorted(found, key=lambda at: (at.timestamp, at.offset, at.partition), reverse=True)[:count]


async def read_newest(link: Link, domain: str, count: int) -> list[Listing]:
    """The listings themselves, the newest first, less those whose record is gone."""
    positions = await newest_listings(link, domain, count)
    records = await link.read(topics.LISTINGS, [(at.partition, at.offset) for at in positions])
    # A topic that was made again has other records at these offsets, and so with other timestamps.
    kept = {Position.of(record): record for record in records.values()}
    listings = await link.listings([kept[at] for at in positions if at in kept])
    return [own for own in listings if own and own.domain == domain]


async def sample_listings(link: Link, domain: str) -> list[Listing]:
    """Of the newest, each text once, so that one seller's copies do not fill it."""
    sample: dict[str, Listing] = {}
    room = SAMPLE_CHARS
    for listing in await read_newest(link, domain, POLLED):
        if listing.text not in sample and len(listing.text) <= room:
            sample[listing.text] = listing
            room -= len(listing.text)
    return list(sample.values())[:SAMPLE_LISTINGS]
