"""Finding the spaCy pipeline of a language."""

from importlib.util import find_spec
from pathlib import Path

from aspectmodels.downloads import FetchProgress, cached, conda_channel, finish
from aspectmodels.text.analyser import Analyser

PIPELINES = {"en": "en_core_web_sm", "fr": "fr_core_news_md"}
VERSION = "3.8.0"


def create_analyser(spacy_model: str | None = None) -> Analyser:
    """One that fetches a missing pipeline."""
    return Analyser(locate_pipeline, spacy_model)


def locate_pipeline(lang: str) -> str:
    """What to give `spacy.load`: an installed package's name, or a folder fetched on first use."""
    name = PIPELINES[lang]
    if find_spec(name):
        return name

    def fetch(scratch: Path, _: FetchProgress) -> Path:
        finish(_unpack(f"spacy-model-{name} =={VERSION}", scratch))
        return scratch / "package" / "site-packages" / name / f"{name}-{VERSION}"

    folder = cached(
        f"{name}-{VERSION}",
        fetch,
        title=f"the spaCy pipeline {name}",
        remedy=f"install the package {name}, or pass its folder with --spacy-model",
    )
    return str(folder)


async def _unpack(spec: str, scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    client = Client.default_client()
    gateway = Gateway(cache_dir=scratch / "index", client=client)
    (builds,) = await gateway.query([conda_channel()], ["noarch"], [spec], recursive=False)
    if not builds:
        raise LookupError(f"the channel has no {spec}")
    build = max(builds, key=lambda record: record.build_number)
    await download_and_extract(client, build.url, scratch / "package", build.sha256)
