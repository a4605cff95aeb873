"""The subprocess that induces, so that neither its time nor its memory is the worker's.

It takes jobs on standard input and ends when that closes, so it never outlives a killed worker.
"""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from aspectmodels.core.counts import Counts, add
from aspectmodels.core.errors import AspectError
from aspectmodels.core.overrides import Overrides
from aspectmodels.core.presets import Preset
from aspectmodels.facets.sample import trim
from aspectmodels.learner import induce, relabel
from aspectmodels.model import Model
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.reports.summary import candidates, warnings
from aspectmodels.text.analyser import USUAL_TAGGERS
from aspectmodels.text.en import english
from aspectmodels.text.orthography import learn_orthography
from aspectstream import faults
from aspectstream.cluster.model_store import Packed
from aspectstream.state.rows import decode_shard, pack, unpack

TIME_LIMIT_SECONDS = 3600
_LENGTH_BYTES = 8
# Each partition sends a whole sample of texts, and one is enough to hold.
_TRIM_SHARDS = 100


class Job(Struct, frozen=True):
    """`previous` is a stored model: the one to relabel, or one whose unchanged terms induction can keep."""

    action: Literal["induce", "relabel", "orthography"]
    domain: str
    preset: Preset
    shards: list[bytes]
    overrides: Overrides | None = None
    labels: list[bytes] = []
    previous: bytes | None = None
    tagger: str = USUAL_TAGGERS["en"]


class Reply(Struct, frozen=True):
    model: Packed | None = None
    orthography: bytes = b""
    warnings: list[str] = []
    error: str | None = None


class Inducer:
    """The worker's end. The process is kept between jobs, because starting it takes longer than most."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._busy = asyncio.Lock()

    async def start(self) -> asyncio.subprocess.Process:
        async with self._busy:
            return await self._running()

    async def _running(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, limit=1 << 20
            )
        return self._process

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def run(self, job: Job) -> Reply:
        async with self._busy:
            process = await self._running()
            assert process.stdin and process.stdout
            try:
                async with asyncio.timeout(TIME_LIMIT_SECONDS):
                    process.stdin.write(_framed(job))
                    await process.stdin.drain()
                    faults.reach("inducing")
                    length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
                    reply = msgspec.msgpack.decode(await process.stdout.readexactly(length), type=Reply)
            except BaseException as error:
                await self.stop()
                if isinstance(error, TimeoutError):
                    raise AspectError("It took over an hour. Split the domain, or set --max-age.") from None
                if isinstance(error, EOFError | ConnectionError):
                    raise AspectError(
                        "Its process died, perhaps for lack of memory. Give the worker more."
                    ) from None
                raise
        if reply.error:
            raise AspectError(reply.error)
        return reply


def perform(job: Job) -> Reply:
    counts: Counts = {}
    for number, shard in enumerate(job.shards, 1):
        add(counts, decode_shard(shard))
        if number % _TRIM_SHARDS == 0:
            trim(counts)
    if job.action == "orthography":
        return Reply(orthography=pack(learn_orthography(counts)))
    labels = [unpack(payload, LabelEvidence) for payload in job.labels]
    previous = Model.from_bytes(job.previous).domains[job.domain] if job.previous else None
    if job.action == "relabel" and previous:
        model = relabel(previous, counts, labels)
    else:
        model = induce(
            counts, labels, preset=job.preset, overrides=job.overrides, previous=previous, tagger=job.tagger
        )
    return Reply(Packed.of(job.domain, model), warnings=list(warnings(candidates(model.terms))))


def _framed(message: Struct) -> bytes:
    content = msgspec.msgpack.encode(message)
    return len(content).to_bytes(_LENGTH_BYTES) + content


def _serve() -> None:
    # Ctrl-C reaches the whole process group; the worker decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # On a shared core, events come first. This still leaves a quarter of it, for labels that wait.
        os.nice(5)
    jobs, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    # Loading general English now saves a new domain's first model the wait.
    english.zipf("")
    # A job makes millions of objects and hardly a cycle, so collect between jobs only.
    gc.freeze()
    gc.disable()
    while length := int.from_bytes(jobs.read(_LENGTH_BYTES)):
        try:
            reply = perform(msgspec.msgpack.decode(jobs.read(length), type=Job))
        except Exception as error:
            reply = Reply(error=str(error) if isinstance(error, AspectError) else f"{error!r}.")
        try:
            replies.write(_framed(reply))
            replies.flush()
        except BrokenPipeError:
            os._exit(0)
        gc.collect()


if __name__ == "__main__":
    _serve()
