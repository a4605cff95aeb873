"""`aspectstream demo`."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aspectmodels.core.errors import AspectError
from aspectstream.cli.output.terminal import say
from aspectstream.cli.reading import with_reader
from aspectstream.settings import Settings, load_settings

if TYPE_CHECKING:
    from aspectstream.files.reader import FileReader

KAFKA_PORT = 9092


@with_reader
def demo(
    reader: "FileReader",
    file: Annotated[Path | None, typer.Argument(help="Your listings, in place of the sample.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the dashboard.")] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="Default: 6066, or a free port.")
    ] = None,
    broker: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Use this Kafka.")] = None,
    prefix: Annotated[str, typer.Option(metavar="TEXT", help="Put before every topic name.")] = "",
    spacy_model: Annotated[str | None, typer.Option(metavar="NAME", help="A pipeline or its path.")] = None,
) -> None:
    """See it all work on a sample, or on your file.

    Starts Kafka, a worker and the dashboard, and streams listings through them until Ctrl-C.

    Example: aspectstream demo
    """
    import asyncio
    import tempfile
    import threading
    import webbrowser

    from aspectmodels.resources.pipelines import fetch_vectors, locate_pipeline
    from aspectstream.cli.output.commentary import Commentary
    from aspectstream.demo import showcase
    from aspectstream.local.broker import LocalBroker
    from aspectstream.local.processes import free_port, interrupt_on_termination

    interrupt_on_termination()
    if port and free_port(port) != port:
        raise AspectError(f"Port {port} is in use. Stop what listens there, or pass another --port.")
    listings = None
    if file:
        rows = reader.listings([file])
        if (first := next(rows, None)) is None:
            raise AspectError(f"{file} has no listing that can be used.")
        listings = chain([first], rows)

    with suppress(KeyboardInterrupt), ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="aspectstream-demo-")))
        fetch_vectors()
        if not spacy_model:
            locate_pipeline("en")
        if broker:
            settings = load_settings(broker=broker, prefix=prefix)
        else:
            say("Starting Kafka.")
            kafka = running.enter_context(LocalBroker(folder / "kafka", free_port(KAFKA_PORT)))
            settings = Settings(broker=kafka.address, prefix=prefix)
        settings = replace(settings, port=port or free_port(Settings.port), spacy_model=spacy_model)

        say("Starting a worker.")
        commentary, env = Commentary(), None if broker else showcase.own_environment()
        worker = showcase.WorkerProcess(settings, folder, env, commentary)
        running.callback(worker.stop)
        running.callback(say, "Stopping.")
        worker.wait_ready()
        say(f"Dashboard: {worker.url}   Kafka: {settings.broker}   Ctrl-C stops the demo.")
        if not no_browser and showcase.has_desktop():
            threading.Thread(target=webbrowser.open, args=[worker.url], daemon=True).start()
        asyncio.run(showcase.run(settings, worker, listings, commentary))
