"""Kafka's failures, as one sentence that names the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka import errors

from aspectmodels.core.errors import AspectError
from aspectstream.settings import Settings
from aspectstream.topics import GROUP


class KafkaProblem(AspectError):
    """Kafka cannot be reached, or refuses what we need."""


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """Turn a client's error into a sentence for the user."""
    try:
        yield
    except (errors.TopicAuthorizationFailedError, errors.GroupAuthorizationFailedError) as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} denied access ({error}): grant this user the topics and "
            f"the group '{settings.topic(GROUP)}' of this installation."
        ) from error
    except errors.InvalidSessionTimeoutError as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} refuses this --session-timeout: by default it allows 6s to 30m."
        ) from error
    except errors.KafkaError as error:
        raise KafkaProblem(
            f"Kafka at {settings.broker} failed ({error}): check that it is running, then try again."
        ) from error
