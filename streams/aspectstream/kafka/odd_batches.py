"""Lets aiokafka read past two kinds of batch that Kafka stores and other clients read.

aiokafka 0.14 raises at each on every fetch, so one would stop its partition for good:
- A header whose name is not UTF-8, which librdkafka sends. We read no header of an input, so the name
  itself is no loss.
- A control batch whose transaction marker the log cleaner has removed (KAFKA-7467).
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords

# A batch opens with its offset, and then with the length of what follows that length.
_LENGTH_FROM, _LENGTH_TO = 8, 12
# The key is a version and a type. A marker goes only after its transaction's records, so it aborts nothing.
_COMMIT_MARKER = SimpleNamespace(key=b"\0\0\0\1")


def accept_any() -> None:
    """For every consumer of this process."""
    fetcher.MemoryRecords = _Batches


class _Batches:
    def __init__(self, fetched: bytes) -> None:
        self._parser = MemoryRecords(fetched)
        self._unread = memoryview(fetched)
        self.has_next, self.size_in_bytes = self._parser.has_next, self._parser.size_in_bytes

    def next_batch(self) -> "_Batch":
        size = _LENGTH_TO + int.from_bytes(self._unread[_LENGTH_FROM:_LENGTH_TO])
        content, self._unread = self._unread[:size], self._unread[size:]
        return _Batch(self._parser.next_batch(), content)


class _Batch:
    def __init__(self, parser: Any, content: memoryview) -> None:
        self._parser, self._content = parser, content

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def __next__(self) -> Any:
        """The fetcher asks this only of a control batch, to learn whether it ends an aborted transaction."""
        return next(self._parser, _COMMIT_MARKER)

    def __iter__(self) -> Iterator[Any]:
        try:
            return iter(list(self._parser))
        except UnicodeDecodeError:
            slow: Iterator[Any] = iter(batch := _DefaultRecordBatchPy(self._content))
            batch._buffer = _AnyName(batch._buffer)
            return slow


class _AnyName(bytearray):
    """The Python parser decodes nothing from its buffer but header names."""

    def __getitem__(self, where: Any) -> Any:
        part = super().__getitem__(where)
        return _AnyName(part) if isinstance(where, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
