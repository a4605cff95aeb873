"""Facets are learned from a bounded sample of a domain's listings, which travels among its counts.

Each listing counts one key, which holds its text and opens with a hash of it. The sample is the keys that
sort first. So it is the same in any order of arrival, and each partition's first keys hold the whole's.
"""

import heapq
import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import msgspec

from aspectmodels.core.attributes import Attributes
from aspectmodels.core.counts import Counts

# The kinds of keys, for listings with fields and without. They are stored: never change them.
FILLED, PLAIN = "f\t", "s\t"
SAMPLE_KEYS = {FILLED: 3000, PLAIN: 2000}
SAMPLE_CHARS = 2000

_ATTRIBUTE_BYTES = 20_000
_HASH_BYTES = 6
_LETTERS = re.compile(r"[^\W\d]+")
_SKETCH, _COPY_WORDS, _COPIES = 6, 20, 2


class Sampled(NamedTuple):
    text: str
    attributes: Attributes


def sample_key(text: str, attributes: Attributes) -> str:
    if len(text) > SAMPLE_CHARS:
        text = text[: max(text.rfind(" ", 0, SAMPLE_CHARS), SAMPLE_CHARS // 2)]
    room, kept = _ATTRIBUTE_BYTES, {}
    for name, values in attributes.items():
        if (room := room - len(msgspec.json.encode((name, values)))) >= 0:
            kept[name] = values
    content = msgspec.json.encode((text, kept))
    digest = blake2b(content, digest_size=_HASH_BYTES).hexdigest()
    return f"{FILLED if kept else PLAIN}{digest}\t{content.decode()}"


def trim(counts: Counts) -> None:
    """Drop the keys that can be in no sample. Only for counts that nothing will be taken from."""
    for kind, most in SAMPLE_KEYS.items():
        for key in sorted(key for key in counts if key.startswith(kind))[most:]:
            del counts[key]


def sample_of(counts: Mapping[str, int]) -> tuple[list[Sampled], list[Sampled]]:
    """A sample of all listings, and one of those that have fields."""
    filled, plain = (
        heapq.nsmallest(most, (key for key in counts if key.startswith(kind)))
        for kind, most in SAMPLE_KEYS.items()
    )
    mixed = heapq.nsmallest(SAMPLE_KEYS[PLAIN], [*filled, *plain], key=lambda key: key[len(PLAIN) :])
    return _without_copies(map(_decoded, mixed)), list(map(_decoded, filled))


def _decoded(key: str) -> Sampled:
    return msgspec.json.decode(key.split("\t", 2)[2], type=Sampled)


def _without_copies(listings: Iterable[Sampled]) -> list[Sampled]:
    """A seller who posts one advert a thousand times teaches no more than with a few."""
    seen: dict[tuple[int, ...], int] = {}
    kept = []
    for listing in listings:
        words = _LETTERS.findall(listing.text.lower())
        hashes = sorted(
            {crc32(" ".join(run).encode()) for run in zip(words, words[1:], words[2:], strict=False)}
        )
        sketch = tuple(hashes[:_SKETCH])
        seen[sketch] = seen.get(sketch, 0) + 1
        if len(words) < _COPY_WORDS or seen[sketch] <= _COPIES:
            kept.append(listing)
    return kept
