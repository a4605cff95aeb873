"""What is wrong but does not stop a worker. Its heartbeat carries these to `status`."""

import logging
import math
import time
from collections.abc import Iterable

RECENT_SECONDS = 3600
_SCATTERED = (
    "In the last hour, ids arrived on several partitions of '{}', where only timestamps order "
    "their versions and an update can be lost. Key each record by its id, or set --version-field."
)

log = logging.getLogger(__name__)


class Notices:
    def __init__(self, logged: Iterable[str] = ()) -> None:
        """`logged` are sentences that the log already has. They hold until the worker stops."""
        self._until = dict.fromkeys(logged, math.inf)
        self._scattered: dict[str, int] = {}

    def add(self, sentence: str, seconds: float = math.inf) -> None:
        if sentence not in self._until:
            log.warning("%s", sentence)
        self._until[sentence] = time.monotonic() + seconds

    def current(self) -> list[str]:
        now = time.monotonic()
        self._until = {sentence: until for sentence, until in self._until.items() if until > now}
        return sorted(self._until)

    def scattered(self, topic: str, epoch: int) -> None:
        self._scattered[topic] = max(epoch, self._scattered.get(topic, 0))
        self.add(_SCATTERED.format(topic), RECENT_SECONDS)

    def forget_before(self, topic: str, epoch: int) -> None:
        """Until a new topic is noticed, its records pass for the old one's, and their ids seem to move."""
        if self._scattered.get(topic, epoch) < epoch:
            self._until.pop(_SCATTERED.format(topic), None)
