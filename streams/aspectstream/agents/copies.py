"""Events for a replay's own topics. If those refuse them, the replay fails and the stream goes on."""

from aspectmodels.core.errors import AspectError
from aspectstream.cluster.client import Cluster
from aspectstream.kafka import clients
from aspectstream.kafka.metadata import describe
from aspectstream.kafka.problems import TopicRefusal
from aspectstream.kafka.transfer import send_all
from aspectstream.runtime.duties import patiently
from aspectstream.state.work import Task
from aspectstream.topics import Outgoing

_PATIENCE_MS = 15_000


def is_wanted(cluster: Cluster, task: Task) -> bool:
    """Not if it is a copy for a replay that has ended."""
    if task.ticket.to_topic is None:
        return True
    replay = cluster.replay()
    running = replay and replay.running and not cluster.board.stop_of(replay)
    return bool(replay and running and replay.to_topic == task.ticket.to_topic)


async def send_copies(cluster: Cluster, copies: list[Outgoing]) -> None:
    async def send() -> None:
        settings = cluster.settings
        names = sorted({settings.topic(copy.topic) for copy in copies})
        # A producer of their own: one that had a batch refused cannot write to that partition again.
        async with clients.producer(settings, *names, request_timeout_ms=_PATIENCE_MS) as producer:
            if missing := sorted(set(names).difference(await describe(producer.client, names))):
                raise TopicRefusal(f"The topic '{missing[0]}' was deleted. Start the replay again.")
            await send_all(producer, settings, copies)

    if copies:
        try:
            await patiently(send)
        except AspectError as error:
            await cluster.fail_replay(str(error))
