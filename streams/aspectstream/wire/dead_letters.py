"""A dead letter is the original key and bytes; headers say why it was refused and where it came from."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from aspectstream import topics
from aspectstream.topics import Outgoing

SCHEMA = 1
MAX_KEY_BYTES = 10_000
MAX_MESSAGE_CHARS = 1000

Headers = list[tuple[str, bytes]]


class Refusal(Struct, frozen=True):
    """`truncated` is the original size of a record that had to be cut to fit a message, or else 0."""

    reason: str
    message: str
    topic: str
    partition: int
    offset: int
    truncated: int = 0

    def letter(self, key: bytes | None, value: bytes | None) -> Outgoing:
        refusal, size = self, len(key or b"") + len(value or b"")
        if size > topics.MAX_RECORD_BYTES:
            refusal = replace(self, truncated=size)
            key, value = (
                key and key[:MAX_KEY_BYTES],
                value and value[: topics.MAX_RECORD_BYTES - MAX_KEY_BYTES],
            )
        # The client refuses a record with neither key nor value.
        value = b"" if key is None and value is None else value
        return Outgoing(topics.DEAD_LETTERS, key, value, refusal.headers())

    def headers(self) -> Headers:
        values = {
            "schema": SCHEMA,
            "reason": self.reason,
            "message": self.message[:MAX_MESSAGE_CHARS],
            "source_topic": self.topic,
            "source_partition": self.partition,
            "source_offset": self.offset,
        } | ({"truncated": self.truncated} if self.truncated else {})
        return [(name, str(value).encode(errors="replace")) for name, value in values.items()]

    @classmethod
    def from_headers(cls, headers: Iterable[tuple[str, bytes | None]]) -> "Refusal":
        """Anyone may write to the topic, so what is missing reads as unknown."""
        values = {name: (value or b"").decode(errors="replace") for name, value in headers}

        def number(name: str, default: int) -> int:
            return int(text) if (text := values.get(name, "")[:19]).isdecimal() else default

        return cls(
            values.get("reason", "unknown"),
            values.get("message", ""),
            values.get("source_topic", ""),
            number("source_partition", -1),
            number("source_offset", -1),
            number("truncated", 0),
        )
