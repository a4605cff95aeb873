"""Build search facets from the aspects topic, and print them.

python examples/facets.py [HOST:PORT [TOPIC]]
"""

import asyncio
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from aiokafka import AIOKafkaConsumer

Facet = tuple[str, str]


def facets(aspects: list[dict[str, Any]]) -> Iterator[Facet]:
    """The (facet, value) pairs that a listing should be found under."""
    for aspect in aspects:
        if aspect["negated"] or aspect.get("status") in ("faulty", "nearby"):  # as in "no parking"
            continue
        name = aspect["label"].lower()
        yield "feature", name
        for modifier in aspect["modifiers"]:
            if "aspect" in modifier:
                yield from facets([modifier["aspect"]])
            elif modifier["type"] == "quantifier" and "value" in modifier:
                yield f"{name} count", str(modifier["value"])
            elif modifier["type"] == "qualifier":
                yield name, modifier["text"].lower()


async def read_index(broker: str, topic: str) -> dict[bytes, set[Facet]]:
    """Each live listing's facets. An event replaces the one before it, so repeats do no harm."""
    index: dict[bytes, set[Facet]] = {}
    async with AIOKafkaConsumer(topic, bootstrap_servers=broker, auto_offset_reset="earliest") as consumer:
        for partition, end in (await consumer.end_offsets(list(consumer.assignment()))).items():
            while await consumer.position(partition) < end:  # a real indexer never stops
                message = await consumer.getone(partition)
                if message.value is None:
                    index.pop(message.key, None)
                else:
                    index[message.key] = set(facets(json.loads(message.value)["aspects"]))
    return index


def main(broker: str = "127.0.0.1:9092", topic: str = "aspects") -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for pairs in asyncio.run(read_index(broker, topic)).values():
        for facet, value in pairs:
            counts[facet][value] += 1
    print(json.dumps({facet: dict(counts[facet].most_common(10)) for facet in sorted(counts)}, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
