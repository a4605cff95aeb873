"""Logs on standard error: lines for people, or one JSON object a line for a collector."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

LogFormat = Literal["text", "json"]

# These narrate every rebalance and retry, so they are heard only when they warn, or when debugging.
_LIBRARIES = ("aiohttp", "aiokafka", "asyncio", "faust", "mode")
_REPEAT_SECONDS = 30


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        # Unlike orjson, json writes half a surrogate pair, which a message may quote.
        return json.dumps(entry)


class RepeatFilter(logging.Filter):
    """Lets a library say the same thing once in a while. With Kafka away, they say it 100 times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()
        self._since = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info or record.name.partition(".")[0] not in _LIBRARIES:
            return True
        if abs(record.created - self._since) > _REPEAT_SECONDS:
            self._said, self._since = set(), record.created
        message = record.getMessage()
        new = message not in self._said
        self._said.add(message)
        return new


def configure_logging(level: str = "info", log_format: LogFormat = "text") -> None:
    """Replace the root logger's handlers. Python's warnings become log records too."""
    handler = logging.StreamHandler()
    if level != "debug":
        handler.addFilter(RepeatFilter())
    if log_format == "json":
        handler.setFormatter(JsonFormatter())
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%H:%M:%S"))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    threshold = logging.getLogger().level
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(logging.WARNING if threshold == logging.INFO else threshold)
    # When debugging, the Kafka client prints each request, and so the password that it logs in with.
    if threshold < logging.INFO:
        logging.getLogger("aiokafka").setLevel(logging.INFO)
