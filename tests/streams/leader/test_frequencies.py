import asyncio
from types import SimpleNamespace

import msgspec

from aspectstream import topics
from aspectstream.leader import frequencies
from aspectstream.state.board import Board
from aspectstream.state.control import RowTally, Snapshot
from aspectstream.state.rows import encode_shard

# The kind of the key that opens each shard.
TABLES = ["a" * 50 + "v" + "w" * 3, "a" * 50 + "v", "ww", ""]


def test_labels_fetch_only_the_end_of_each_table(monkeypatch):
    fetched = []

    async def shards(_, offsets):
        for number, [offset] in offsets.items():
            fetched.append(offset)
            yield number, encode_shard(msgspec.json.encode({f"{TABLES[number][offset]}\t{offset}": 1}))

    monkeypatch.setattr(frequencies, "shards", shards)
    link = SimpleNamespace(board=Board(), sizes={topics.LISTINGS_WORK: len(TABLES) + 1})
    for number, kinds in enumerate(TABLES):
        link.board.put(f"{number}/d", Snapshot("token", list(range(len(kinds))), RowTally()))
    assert asyncio.run(frequencies.weak_offsets(link, "d")) == {
        0: [50, 51, 52, 53],
        1: [50],
        2: [0, 1],
        3: [],
    }
    assert len(fetched) == 5
