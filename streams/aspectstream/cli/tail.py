"""`aspectstream tail`."""

import sys
import time
from contextlib import suppress
from typing import Annotated, Literal

import typer

from aspectstream.cli.options import CONNECTION, JsonLines, with_settings
from aspectstream.cli.output.terminal import say
from aspectstream.settings import Settings


@with_settings(*CONNECTION)
def tail(
    settings: Settings,
    topic: Annotated[Literal["aspects", "term-validations", "dead-letters"], typer.Argument()],
    from_beginning: Annotated[
        bool, typer.Option("--from-beginning", help="Start with the oldest message, not the next.")
    ] = False,
    limit: Annotated[int | None, typer.Option("--max", min=0, metavar="N", help="Stop after N.")] = None,
    idle_timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Stop when nothing comes for this long.")
    ] = None,
    as_json: JsonLines = False,
) -> None:
    """Follow an output topic.

    Coloured trees on a terminal, JSON Lines when piped.

    Example: aspectstream tail aspects --from-beginning --max 10
    """
    import asyncio

    from aspectstream.cli.output.printer import Printer
    from aspectstream.kafka import clients

    name = settings.topic(topic)
    printer = Printer(topic, as_json)

    def idle(since: float) -> bool:
        return idle_timeout is not None and time.monotonic() - since > idle_timeout

    async def follow() -> None:
        async with clients.consumer(settings, name, fetch_max_wait_ms=100) as consumer:
            heard = time.monotonic()
            if is_new := name not in await consumer.topics():
                say(f"Waiting for a worker to create the topic {name}. If one is running, check --prefix.")
                while name not in await consumer.topics() and not idle(heard):
                    await asyncio.sleep(0.25)
            partitions = await clients.assign_all(consumer, name)
            if not (from_beginning or is_new):
                await consumer.seek_to_end(*partitions)
            ends = await consumer.end_offsets(partitions)
            heard, left = time.monotonic(), limit
            while left != 0:
                batches = await consumer.getmany(timeout_ms=100, max_records=left)
                if records := [record for batch in batches.values() for record in batch]:
                    for record in records:
                        printer.show(record)
                    sys.stdout.flush()
                    heard, left = time.monotonic(), left and left - len(records)
                elif idle(heard) and all([await consumer.position(p) >= end for p, end in ends.items()]):
                    return

    with suppress(KeyboardInterrupt):
        asyncio.run(follow())
