"""Which of an id's records is its newest.

Comparing two records is not enough: offsets order one partition and times order several, so three records
can each beat the next. A history sums up all that were seen. It is the same however the partitions
interleave, and a record that comes a second time does not change it.
"""

from typing import NamedTuple

from aiokafka import ConsumerRecord
from msgspec import Struct
from msgspec.structs import replace

Revision = int | float


class Position(Struct, frozen=True, array_like=True):
    """Where a version of an id stands in its input topic."""

    partition: int
    offset: int
    timestamp: int

    @classmethod
    def of(cls, record: ConsumerRecord) -> "Position":
        return cls(record.partition, record.offset, record.timestamp or 0)


class Rank(NamedTuple):
    """Orders records of different partitions. A deletion wins a tie, and so does what follows it."""

    timestamp: int
    deleted: bool
    partition: int


_LOWEST = Rank(-(2**63), False, -1)


class History(Struct, frozen=True, array_like=True):
    """`lead` is the newest record that has a value, and `revision` what its --version-field held.

    `clock` is the lead's rank, raised to that of the records that it replaced, being newer than those.
    `unnumbered` is the highest rank of a record with no revision.
    `deletions` has, for each partition, the offset of the last tombstone and the latest time of any.
    """

    lead: Position | None = None
    clock: Rank = _LOWEST
    unnumbered: Rank = _LOWEST
    revision: Revision | None = None
    deletions: tuple[Position, ...] = ()

    @property
    def deletion(self) -> Position | None:
        """The tombstone that follows the lead, if the id is deleted."""
        return max(filter(self._follows_lead, self.deletions), key=_deletion_rank, default=None)

    @property
    def newest(self) -> Position | None:
        return self.deletion or self.lead

    def with_deletion(self, position: Position) -> "History":
        if earlier := self._deletion_in(position.partition):
            offset, timestamp = (
                max(earlier.offset, position.offset),
                max(earlier.timestamp, position.timestamp),
            )
            position = Position(position.partition, offset, timestamp)
        others = (deletion for deletion in self.deletions if deletion is not earlier)
        return replace(self, deletions=tuple(sorted((*others, position), key=_deletion_rank)))

    def with_value(self, position: Position, revision: Revision | None = None) -> "History":
        rank = Rank(position.timestamp, False, position.partition)
        if (deletion := self._deletion_in(position.partition)) and deletion.offset < position.offset:
            rank = max(rank, _deletion_rank(deletion))
        if revision is not None and self.revision is not None and revision != self.revision:
            higher = revision > self.revision
            return replace(self, lead=position, clock=rank, revision=revision) if higher else self
        seen = self if revision is not None else replace(self, unnumbered=max(self.unnumbered, rank))
        if self.lead and self.lead.partition == position.partition:
            wins = position.offset > self.lead.offset
        else:
            # A higher revision can turn the clock back, and must not let a redelivery through.
            wins = rank > (self.clock if revision is not None else max(self.clock, self.unnumbered))
        if not wins:
            return seen
        kept = self.revision if revision is None else revision
        return replace(seen, lead=position, clock=max(self.clock, rank), revision=kept)

    def _deletion_in(self, partition: int) -> Position | None:
        return next((deletion for deletion in self.deletions if deletion.partition == partition), None)

    def _follows_lead(self, deletion: Position) -> bool:
        if self.lead and self.lead.partition == deletion.partition:
            return deletion.offset > self.lead.offset
        return _deletion_rank(deletion) > self.clock


def history_of_one(position: Position, *, deleted: bool) -> History:
    return History().with_deletion(position) if deleted else History().with_value(position)


def _deletion_rank(deletion: Position) -> Rank:
    return Rank(deletion.timestamp, True, deletion.partition)
