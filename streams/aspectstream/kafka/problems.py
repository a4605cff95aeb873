"""Kafka's failures, as one sentence that names the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka import errors

from aspectmodels.core.errors import AspectError
from aspectstream.settings import Settings
from aspectstream.topics import GROUP


class KafkaProblem(AspectError):
    """Kafka cannot be reached, or refuses what we need."""


class TopicRefusal(KafkaProblem):
    """Kafka is there and says no, so trying again would not help."""


class _UnsupportedCompression(errors.BrokerResponseError):  # type: ignore[misc]
    errno, message = 76, "UNSUPPORTED_COMPRESSION_TYPE"


class _InvalidRecord(errors.BrokerResponseError):  # type: ignore[misc]
    errno, message = 87, "INVALID_RECORD"


# aiokafka would report these two as unknown errors.
errors.kafka_errors.update({kind.errno: kind for kind in (_UnsupportedCompression, _InvalidRecord)})

_TOO_LARGE = "does not take a message this large: set its max.message.bytes to 1048588."
_BAD_COMPRESSION = "does not take this compression: choose another --compression, such as gzip or none."
_BAD_RECORD = (
    "refused a record as invalid: if it is compacted it takes none without a key, so set its cleanup.policy "
    "to delete."
)
_REFUSALS: dict[type[errors.KafkaError], str] = {
    errors.MessageSizeTooLargeError: _TOO_LARGE,
    errors.RecordListTooLargeError: "does not take a batch this large: raise its segment.bytes.",
    errors.UnknownTopicOrPartitionError: "does not exist: create it, or start a worker, which does.",
    _UnsupportedCompression: _BAD_COMPRESSION,
    errors.UnsupportedForMessageFormatError: _BAD_COMPRESSION,
    _InvalidRecord: _BAD_RECORD,
    errors.CorruptRecordException: _BAD_RECORD,
    errors.InvalidTimestampError: "refused a record's time: check this machine's clock.",
    errors.TopicAuthorizationFailedError: "is closed to this user: grant the right to read and write it.",
}
_NO_LEADER = "has a partition with no leader: check that it still exists, and that its brokers are running."
_NO_REPLICAS = "has too few replicas in sync: bring its brokers back, or lower its min.insync.replicas."
_OUTAGES: dict[type[errors.KafkaError], str] = {
    errors.NotLeaderForPartitionError: _NO_LEADER,
    errors.LeaderNotAvailableError: _NO_LEADER,
    errors.NotEnoughReplicasError: _NO_REPLICAS,
    errors.NotEnoughReplicasAfterAppendError: _NO_REPLICAS,
}
_SILENCE = (
    errors.KafkaConnectionError,
    errors.KafkaTimeoutError,
    errors.NodeNotReadyError,
    errors.RequestTimedOutError,
)


@contextmanager
def explained(settings: Settings, *topics: str) -> Iterator[None]:
    """Turn a client's error into a sentence for the user. `topics` are the full names of those in use."""
    try:
        yield
    except errors.KafkaError as error:
        raise explain(settings, error, *topics) from error


def explain(settings: Settings, error: errors.KafkaError, *topics: str) -> KafkaProblem:
    kafka = f"Kafka at {settings.broker}"
    if isinstance(error, errors.TopicAuthorizationFailedError) and error.args:
        topics = (named,) if isinstance(named := error.args[0], str) else tuple(sorted(named))
    names = " or ".join(f"'{name}'" for name in topics)
    for remedies, kind in ((_REFUSALS, TopicRefusal), (_OUTAGES, KafkaProblem)):
        if remedy := remedies.get(type(error)):
            return kind(f"{f'The topic {names}' if topics else 'A topic'} at {settings.broker} {remedy}")
    match error:
        case errors.GroupAuthorizationFailedError():
            return KafkaProblem(
                f"{kafka} denied access: let this user read the group '{settings.topic(GROUP)}'."
            )
        case errors.ClusterAuthorizationFailedError():
            return KafkaProblem(f"{kafka} denied access: grant this user IdempotentWrite on the cluster.")
        case errors.InvalidSessionTimeoutError():
            return KafkaProblem(f"{kafka} refuses this --session-timeout: by default it allows 6s to 30m.")
    where = f" for the topic {names}" if topics else ""
    if isinstance(error, _SILENCE) or "Unable to get cluster metadata" in str(error):
        return KafkaProblem(
            f"{kafka} did not answer{where} ({error}): check that it is running and in reach."
        )
    return KafkaProblem(f"{kafka} gave an error{where} ({error}): the broker's log has the cause.")
