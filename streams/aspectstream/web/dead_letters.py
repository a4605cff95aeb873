"""Dead letters by reason, with their original records."""

from collections import Counter, deque

from aiokafka import ConsumerRecord
from msgspec import Struct

from aspectstream.topics import DEAD_LETTERS
from aspectstream.web.topic_reader import TopicReader
from aspectstream.wire.dead_letters import Refusal

MAX_COUNTED = 10_000
MAX_LETTERS = 50
MAX_SHOWN_BYTES = 2_000


class Letter(Struct, frozen=True):
    """Bytes that are not UTF-8 are written as \\xNN. `cut` says that `value` is only the start."""

    reason: str
    message: str
    topic: str
    partition: int
    offset: int
    time: float
    key: str | None
    value: str
    size: int
    cut: bool


class ReasonCount(Struct, frozen=True):
    reason: str
    count: int


class DeadLetterPage(Struct, frozen=True):
    """Unless `complete`, the topic holds more than was counted."""

    reasons: list[ReasonCount]
    letters: list[Letter]
    complete: bool


class DeadLetters:
    """Keeps the newest letters of each partition, and reads only what has arrived since."""

    def __init__(self, reader: TopicReader) -> None:
        self._reader = reader
        self._kept: dict[int, deque[tuple[int, Letter]]] = {}

    async def page(self, reason: str | None) -> DeadLetterPage:
        async with self._reader.open() as topics:
            held = await topics.offsets(DEAD_LETTERS)
            share = max(MAX_COUNTED // len(held), 1)
            unread = {}
            for partition, offsets in held.items():
                kept, newest = self._kept.setdefault(partition, deque()), offsets[-share:]
                while kept and kept[0][0] not in newest:
                    kept.popleft()
                unread[partition] = range(kept[-1][0] + 1, newest.stop) if kept else newest
            for record in await topics.read(DEAD_LETTERS, unread):
                self._kept[record.partition].append((record.offset, _letter(record)))
        letters = [letter for kept in self._kept.values() for _, letter in reversed(kept)]
        counts = Counter(letter.reason for letter in letters)
        chosen = [letter for letter in letters if reason in (None, letter.reason)]
        return DeadLetterPage(
            [ReasonCount(*entry) for entry in counts.most_common()],
            sorted(chosen, key=lambda letter: letter.time, reverse=True)[:MAX_LETTERS],
            complete=len(letters) == sum(map(len, held.values())),
        )


def _letter(record: ConsumerRecord) -> Letter:
    refusal = Refusal.from_headers(record.headers)
    value = record.value or b""
    return Letter(
        refusal.reason[:100],
        refusal.message[:MAX_SHOWN_BYTES],
        refusal.topic[:250],
        refusal.partition,
        refusal.offset,
        record.timestamp / 1000,
        None if record.key is None else _legible(record.key[:200]),
        _legible(value[:MAX_SHOWN_BYTES]),
        refusal.truncated or len(value),
        cut=len(value) > MAX_SHOWN_BYTES,
    )


def _legible(data: bytes) -> str:
    return data.decode(errors="backslashreplace").replace("\0", "\\x00")
