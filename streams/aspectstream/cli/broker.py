"""`aspectstream broker`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def broker(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The loopback port to listen on.")] = 9092,
    data_dir: Annotated[
        Path | None,
        typer.Option(help="Where topics are kept.", show_default="broker-PORT in your data folder"),
    ] = None,
) -> None:
    """Run a local Apache Kafka in the foreground, until Ctrl-C.

    Example: aspectstream broker --port 9092 --data-dir ./kafka-data
    """
    import platformdirs

    from aspectstream.local.broker import LocalBroker
    from aspectstream.local.processes import interrupt_on_termination

    interrupt_on_termination()
    folder = data_dir or platformdirs.user_data_path("aspectstream") / f"broker-{port}"
    with suppress(KeyboardInterrupt), LocalBroker(folder, port) as kafka:
        typer.echo(f"Kafka is ready on {kafka.address}, with its data in {kafka.data_dir}.", err=True)
        kafka.wait()
        raise kafka.failure()
