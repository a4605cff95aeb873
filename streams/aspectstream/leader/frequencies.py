"""How the leader gets a domain's frequency tables from the owners of its partitions."""

import uuid
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing

from aspectmodels.core.errors import AspectError
from aspectmodels.learning import WEAK_KEYS
from aspectstream import topics
from aspectstream.cluster.link import Link
from aspectstream.kafka.transfer import pieces_at
from aspectstream.runtime.tenure import Tenure
from aspectstream.state.board import post
from aspectstream.state.control import Flush, RowTally, Snapshot
from aspectstream.state.rows import decode_shard

Offsets = Mapping[int, Sequence[int]]
"""Where each partition's shards lie in the frequency tables' changelog."""


class MissingShards(AspectError):
    def __init__(self) -> None:
        super().__init__("Part of a frequency table is missing. The next try writes it again.")


async def flush(link: Link, tenure: Tenure, domain: str, *, rewrite: bool) -> tuple[Offsets, RowTally]:
    """Have each owner write its table. Two flushes of one domain at once would undo each other for ever."""
    note = Flush(uuid.uuid4().hex, rewrite)
    while True:
        posted = _snapshots(link, domain)
        if sum(own.token == note.token for own in posted.values()) == link.sizes[topics.LISTINGS_WORK]:
            tally = sum((own.tally for own in posted.values()), RowTally())
            return {number: own.offsets for number, own in posted.items()}, tally
        # Again, if a former leader's late note has replaced ours.
        if link.board.all(Flush).get(domain) != note:
            await tenure.confirm()
            await link.send([post(domain, note)])
            await link.sync()
        else:
            await link.changed()


async def shards(link: Link, offsets: Offsets) -> AsyncGenerator[tuple[int, bytes], None]:
    """Each with its partition, and a partition's in their order."""
    places = [(number, offset) for number, own in offsets.items() for offset in own]
    found = 0
    async with aclosing(pieces_at(link.settings, link.settings.topic(topics.COUNTS_TABLE), places)) as pieces:
        async for piece in pieces:
            found += len(piece)
            for record in piece:
                yield record.partition, record.value
    if found < len(places):
        raise MissingShards


async def weak_offsets(link: Link, domain: str) -> Offsets:
    """Of the tables as they were last written, the shards with weak examples. These sort last."""
    tables = {number: own.offsets for number, own in _snapshots(link, domain).items()}
    wanted, unsure, reach = dict(tables), set(tables), 1
    while probes := {number: [tables[number][-reach]] for number in unsure if reach < len(tables[number])}:
        async with aclosing(shards(link, probes)) as found:
            async for number, shard in found:
                if min(decode_shard(shard), default="") < WEAK_KEYS:
                    wanted[number] = tables[number][-reach:]
                    unsure.remove(number)
        reach *= 2
    return wanted


def _snapshots(link: Link, domain: str) -> dict[int, Snapshot]:
    posted = link.board.all(Snapshot)
    names = {number: f"{number}/{domain}" for number in range(link.sizes[topics.LISTINGS_WORK])}
    return {number: posted[name] for number, name in names.items() if name in posted}
