"""A subprocess that makes models, so that neither its time nor its memory is the worker's.

Jobs, shards and replies pass through a nameless file, and the pipes say only where they lie: a busy worker
would be slow to fill a pipe. The process ends when its input closes, so it never outlives a killed worker.
"""

import asyncio
import gc
import os
import signal
import struct
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path

import msgspec

from aspectmodels.core.errors import AspectError
from aspectmodels.text.en import english
from aspectstream import faults
from aspectstream.leader.jobs import Job, Reply, perform

TIME_LIMIT_SECONDS = 3600

_Place = tuple[int, int]
_PLACE = struct.Struct("QQ")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AspectError(
            f"Its scratch file cannot be written: {error.strerror}. Give --data-dir a folder with more room."
        ) from error


class _ScratchFile:
    """The file that both processes hold. They take turns with it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    @classmethod
    def create(cls, folder: Path | None) -> "_ScratchFile":
        with _writing():
            # It may have been wiped since the worker started.
            if folder:
                folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as file:
                return cls(os.dup(file.fileno()))

    def put(self, content: bytes) -> _Place:
        start, written = os.fstat(self.descriptor).st_size, 0
        with _writing():
            while written < len(content):
                written += os.pwrite(self.descriptor, content[written:], start + written)
        return start, written

    def get(self, place: _Place) -> bytes:
        return os.pread(self.descriptor, place[1], place[0])

    def clear(self) -> None:
        os.ftruncate(self.descriptor, 0)


class Inducer:
    """The worker's end. The process is kept between jobs, because starting it takes longer than most."""

    def __init__(self, folder: Path | None = None, niceness: int = 0) -> None:
        self._folder, self._niceness = folder, niceness
        self._process: asyncio.subprocess.Process | None = None
        self._scratch = _ScratchFile(-1)
        self._busy = asyncio.Lock()

    @property
    def started(self) -> bool:
        return self._process is not None

    async def start(self) -> asyncio.subprocess.Process:
        async with self._busy:
            return await self._running()

    async def _running(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            if self._scratch.descriptor < 0:
                self._scratch = _ScratchFile.create(self._folder)
            pipe, shared = asyncio.subprocess.PIPE, self._scratch.descriptor
            command = sys.executable, "-P", "-m", __name__, str(shared), str(self._niceness)
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, pass_fds=[shared]
            )
        return self._process

    async def stop(self) -> None:
        process, self._process, scratch, self._scratch = self._process, None, self._scratch, _ScratchFile(-1)
        if scratch.descriptor >= 0:
            os.close(scratch.descriptor)
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def run(self, job: Job, shards: AsyncGenerator[tuple[int, bytes], None] | None = None) -> Reply:
        """`shards` are the frequency tables', each with its partition."""
        async with self._busy:
            process = await self._running()
            tables: dict[int, list[_Place]] = defaultdict(list)
            try:
                if shards:
                    async with aclosing(shards):
                        async for number, shard in shards:
                            tables[number].append(self._scratch.put(shard))
                place = self._scratch.put(msgspec.msgpack.encode((job, list(tables.values()))))
                reply = msgspec.msgpack.decode(self._scratch.get(await self._ask(process, place)), type=Reply)
            finally:
                if self.started:
                    self._scratch.clear()
        if reply.error:
            raise AspectError(reply.error)
        return reply

    async def _ask(self, process: asyncio.subprocess.Process, job: _Place) -> _Place:
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(TIME_LIMIT_SECONDS):
                process.stdin.write(_PLACE.pack(*job))
                await process.stdin.drain()
                faults.reach("inducing")
                return _PLACE.unpack(await process.stdout.readexactly(_PLACE.size))
        except BaseException as error:
            await self.stop()
            if isinstance(error, TimeoutError):
                raise AspectError("It took over an hour. Split the domain, or set --max-age.") from None
            if isinstance(error, EOFError | ConnectionError):
                raise AspectError(
                    "Its process died, perhaps for lack of memory. Give the worker more."
                ) from None
            raise


def _answer(scratch: _ScratchFile, place: _Place) -> _Place:
    try:
        job, tables = msgspec.msgpack.decode(scratch.get(place), type=tuple[Job, list[list[_Place]]])
        reply = perform(job, [map(scratch.get, table) for table in tables])
    except Exception as error:
        reply = Reply(error=str(error) if isinstance(error, AspectError) else f"{error!r}.")
    # The shards make room, so that a full disk can be reported.
    scratch.clear()
    try:
        return scratch.put(msgspec.msgpack.encode(reply))
    except AspectError as error:
        scratch.clear()
        return scratch.put(msgspec.msgpack.encode(Reply(error=str(error))))


def _serve(scratch: _ScratchFile, niceness: int) -> None:
    # Ctrl-C reaches the whole process group; the worker decides when this process ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(niceness)
    jobs, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    # Loading general English now saves a new domain's first model the wait.
    english.zipf("")
    # A job makes millions of objects and hardly a cycle, so collect between jobs only.
    gc.freeze()
    gc.disable()
    while asked := jobs.read(_PLACE.size):
        place = _answer(scratch, _PLACE.unpack(asked))
        try:
            replies.write(_PLACE.pack(*place))
            replies.flush()
        except BrokenPipeError:
            os._exit(0)
        gc.collect()


if __name__ == "__main__":
    _serve(_ScratchFile(int(sys.argv[1])), int(sys.argv[2]))
