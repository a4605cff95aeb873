"""Deleting all that is live in a domain."""

from aspectstream import topics
from aspectstream.cluster.link import Link
from aspectstream.kafka.transfer import scan
from aspectstream.state.rows import Row, decode
from aspectstream.wire.decoding import key_of
from aspectstream.wire.publishing import publish

_TABLES = {topics.LISTINGS: topics.LISTINGS_TABLE, topics.LABELS: topics.LABELS_TABLE}


async def delete_records(link: Link, domain: str) -> dict[str, int]:
    """By tombstones in the inputs, so that no replay brings them back. Return how many went to each."""
    return {
        name: await publish(
            link.settings, name, [(key_of(id.decode()), None) for id in await _live_ids(link, table, domain)]
        )
        for name, table in _TABLES.items()
    }


async def _live_ids(link: Link, table: str, domain: str) -> list[bytes]:
    """From the changelog, as retention may have dropped the records themselves."""
    ranges = {link.partition(*place): bounds for place, bounds in (await link.extents(table)).items()}
    last: dict[bytes, tuple[int, bool]] = {}
    async for _, records, _ in scan(link.settings, ranges):
        for record in (record for record in records if record.value):
            row = decode(record.value, Row)
            belongs = row.live and row.domain == domain
            if (belongs or record.key in last) and row.sequence >= last.get(record.key, (0, False))[0]:
                last[record.key] = row.sequence, belongs
    return [id for id, (_, belongs) in last.items() if belongs]
