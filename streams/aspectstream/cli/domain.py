"""`aspectstream domain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from aspectmodels.core.errors import AspectError
from aspectstream import topics
from aspectstream.cli.options import CONNECTION, with_settings
from aspectstream.cli.output.terminal import counted, say
from aspectstream.cli.service import on_cluster
from aspectstream.settings import Settings

if TYPE_CHECKING:
    from aspectstream.cluster.client import Cluster

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Remove a domain.\n\nExample: aspectstream domain remove realestate",
)


@app.command()
@with_settings(*CONNECTION)
def remove(
    settings: Settings,
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `status` shows it.")],
    delete_records: Annotated[
        bool, typer.Option("--delete-records", help="First delete its live listings and labels.")
    ] = False,
) -> None:
    """Remove a domain, with all its models, for good.

    It must have no live listing or label, unless you pass --delete-records.

    Example: aspectstream domain remove realestate
    """
    from aspectstream.cluster import removal

    async def run(cluster: "Cluster") -> None:
        await cluster.catch_up()
        domains = (await cluster.status()).domains
        if not (domain := domains.get(name)):
            raise AspectError(f"There is no domain '{name}'. There are: {', '.join(domains) or 'none'}.")
        if domain.listings or domain.labels:
            if not delete_records:
                raise AspectError(
                    f"'{name}' still has {_records(domain.listings, domain.labels)}. "
                    "Delete them first, or pass --delete-records."
                )
            await cluster.wait_for_a_worker()
            sent = await removal.delete_records(cluster, name)
            await cluster.catch_up()
            say(f"Deleted {_records(sent[topics.LISTINGS], sent[topics.LABELS])}.")
        versions = len(cluster.versions(name))
        await cluster.remove_domain(name)
        say(f"Removed '{name}' and {counted(versions, 'model version')}.")

    on_cluster(settings, run)


def _records(listings: int, labels: int) -> str:
    return f"{counted(listings, 'listing')} and {counted(labels, 'label')}"
