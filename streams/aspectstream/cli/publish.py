"""`aspectstream publish`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from aspectstream.cli.options import KAFKA, with_settings
from aspectstream.cli.output.terminal import counted, counting, progress, say
from aspectstream.cli.reading import Files, with_reader
from aspectstream.settings import Settings

if TYPE_CHECKING:
    from aspectmodels.core.records import Label, Listing
    from aspectstream.files.reader import FileReader


@with_settings(*KAFKA)
@with_reader
def publish(
    settings: Settings,
    reader: "FileReader",
    files: Files,
    topic: Annotated[Literal["listings", "labels"], typer.Option(help="What the files hold.")] = "listings",
    delete: Annotated[bool, typer.Option("--delete", help="Delete the records with these ids.")] = False,
) -> None:
    """Send files of listings or labels to Kafka.

    \b
    Example: aspectstream publish export.csv --domain furniture --text-column title --text-column details
    """
    import asyncio

    from aspectstream.wire import publishing

    reader.layout = replace(reader.layout, ids_only=delete)
    records: Iterable[Listing | Label] = (reader.labels if topic == "labels" else reader.listings)(files)
    destination = settings.topic(topic)
    encode = publishing.tombstone if delete else publishing.message

    with progress() as advance:
        sent = asyncio.run(
            publishing.publish(settings, topic, counting("publishing", map(encode, records), advance))
        )
    domains = ", ".join(f"{name} {count:,}" for name, count in reader.domains.most_common(10))
    if delete:
        say(f"Published {counted(sent, 'deletion')} to {destination}.")
        if reader.derived:
            say("Rows with no id were taken as texts. If they are ids, put a line that says id above them.")
    else:
        say(f"Published {counted(sent, topic[:-1])} to {destination}" + (f": {domains}." if sent else "."))
