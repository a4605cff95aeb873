"""Models into and out of the models topic. The bytes are those of a model file with one domain."""

import asyncio
import hashlib
import time
import uuid
from collections.abc import Sequence

from msgspec import Struct

from aspectmodels.core.errors import BadModelError
from aspectmodels.storage.model import DomainModel, Model
from aspectstream import faults, topics
from aspectstream.cluster.link import Link
from aspectstream.state import catalogue
from aspectstream.state.catalogue import CHUNK_PARTITION, Origin, Provenance, Version


class Packed(Struct, frozen=True):
    """A model's bytes, and what the catalogue says of it."""

    content: bytes
    digest: str
    listings: int
    provisional: bool

    @classmethod
    def of(cls, domain: str, model: DomainModel) -> "Packed":
        return cls(Model({domain: model}).to_bytes(), model.digest, model.listings, model.provisional)


async def publish(
    link: Link,
    domain: str,
    number: int,
    packed: Packed,
    origin: Origin,
    *,
    basis: Provenance | None = None,
    labels: int = 0,
    held: bool = False,
) -> Version | None:
    """None if another writer took the number first. The entry goes last, so it never names half a model."""
    key = uuid.uuid4().hex
    chunks = await write_chunks(link, key, packed.content)
    faults.reach("model-chunks-written")
    entry = Version(
        key=key,
        domain=domain,
        version=number,
        created=time.time(),
        origin=origin,
        digest=packed.digest,
        listings=packed.listings,
        labels=labels,
        provisional=packed.provisional,
        size=len(packed.content),
        sha256=hashlib.sha256(packed.content).hexdigest(),
        chunks=chunks,
        basis=basis or Provenance(),
        held=held,
    )
    await link.send([catalogue.version_message(entry)])
    faults.reach("model-published")
    await link.sync()
    return entry if entry in link.catalogue.versions(domain) else None


async def write_chunks(link: Link, key: str, content: bytes) -> list[int]:
    return await link.send(catalogue.chunk_messages(key, content))


async def read_chunks(link: Link, offsets: Sequence[int]) -> bytes:
    places = [(CHUNK_PARTITION, offset) for offset in offsets]
    found = await link.read(topics.MODELS, places)
    if missing := len(places) - len(found):
        raise BadModelError(f"{missing} of its {len(places)} chunks are missing from the models topic.")
    return b"".join(found[place].value or b"" for place in places)


async def read_bytes(link: Link, entry: Version) -> bytes:
    if entry.format > catalogue.FORMAT:
        raise BadModelError("A newer release wrote it. Upgrade aspectstream.")
    content = await read_chunks(link, entry.chunks)
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise BadModelError("It is damaged. Make a new one with `aspectstream induce`.")
    return content


async def load(link: Link, entry: Version) -> DomainModel:
    try:
        model = await asyncio.to_thread(Model.from_bytes, await read_bytes(link, entry))
        if entry.domain not in model.domains:
            raise BadModelError("It is another domain's. Make a new one with `aspectstream induce`.")
    except BadModelError as error:
        raise BadModelError(f"Version {entry.version} of '{entry.domain}' cannot be used. {error}") from None
    return model.domains[entry.domain]


async def prune(link: Link, keep: int, serving: set[str]) -> None:
    """Losers go first: one that outlived its winner would take the number."""
    doomed = list(link.catalogue.losers.values())
    for domain in link.catalogue.domains():
        doomed += [entry for entry in link.catalogue.expendable(domain, keep) if entry.key not in serving]
    if doomed:
        await link.send(message for entry in doomed for message in catalogue.removal_messages(entry))
        await link.sync()
