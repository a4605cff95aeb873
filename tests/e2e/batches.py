"""A partition's record batches as the broker stores them, which no consumer shows."""

import asyncio
import struct
from typing import NamedTuple

from aiokafka.conn import create_conn
from aiokafka.protocol.fetch import FetchRequest

_HEADER = struct.Struct(">qi9xhi30xi")
_CODECS = ("none", "gzip", "snappy", "lz4", "zstd")


class Batch(NamedTuple):
    end: int
    codec: str
    control: bool
    records: int


def stored_batches(cluster, topic):
    """Of partition 0."""
    return asyncio.run(_fetch_all(cluster.broker, cluster.prefix + topic))


async def _fetch_all(broker, topic):
    host, port = broker.split(":")
    connection, batches = await create_conn(host, int(port)), []
    try:
        while True:
            wanted = [(topic, [(0, batches[-1].end if batches else 0, 1 << 24)])]
            reply = await connection.send(FetchRequest(0, 0, 1 << 24, 0, wanted))
            if not (content := reply.topics[0][1][0][-1]):
                return batches
            while content:
                base, length, attributes, last, records = _HEADER.unpack_from(content)
                batches.append(
                    Batch(base + last + 1, _CODECS[attributes & 7], bool(attributes & 32), records)
                )
                content = content[12 + length :]
    finally:
        connection.close()
