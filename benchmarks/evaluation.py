"""The evaluation data, with the scorer and the noun-chunk baseline in `tools` beside it."""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import orjson

from aspectmodels import learning
from aspectmodels.batches import batched
from aspectmodels.core import counts
from aspectmodels.core.counts import Counts
from aspectmodels.core.presets import Preset
from aspectmodels.core.records import parse_listing
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser, locate_pipeline
from aspectmodels.storage.model import DomainModel

Row = dict[str, Any]

_analyser = cache(create_analyser)

# Runs a script with the process's CPU time for its clock.
_ON_CPU_TIME = (
    "import runpy, sys, time; time.perf_counter = time.process_time; "
    "sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
)


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data; tools/ lies beside it")
    return parser


def read(path: Path) -> list[Row]:
    return [orjson.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def scorer(data: Path) -> Any:
    # It imports its neighbours.
    sys.path.append(str(_tool(data, "score.py").parent))
    spec = importlib.util.spec_from_file_location("score", _tool(data, "score.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def counted(rows: Sequence[Row], preset: Preset = "default") -> Counts:
    """As `learn` counts one domain."""
    listings = [parse_listing(row) for row in rows]
    spellings = counts.merge(*map(learning.count_spellings, listings if preset == "paper" else ()))
    orthography, total = learning.induce_orthography(spellings), Counter[str]()
    for batch in batched(listings):
        for own in learning.count_listings(_analyser(), batch, orthography, preset):
            total.update(own)
    return total


def extracted(rows: Sequence[Row], model: DomainModel, min_score: float | None = None) -> list[Row]:
    extractor = Extractor(model, _analyser(), version=1, min_score=min_score)
    events = [event for batch in batched(map(parse_listing, rows)) for event in extractor.extract(batch)]
    return msgspec.json.decode(msgspec.json.encode(events))


def noun_chunks(data: Path, listings: Path) -> tuple[list[Row], float]:
    """The baseline's events, and the listings a CPU second that it reports."""
    run = subprocess.run(
        [sys.executable, "-c", _ON_CPU_TIME, _tool(data, "noun_chunks.py"), listings, locate_pipeline("en")],
        capture_output=True,
        check=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    return [orjson.loads(line) for line in run.stdout.splitlines()], float(run.stderr.split()[-2])


def baseline_rate(data: Path, rows: Sequence[Row]) -> float:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(b"\n".join(map(orjson.dumps, rows)))
        return noun_chunks(data, Path(file.name))[1]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(
            "|",
            " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row),
            "|",
            flush=True,
        )


def _tool(data: Path, name: str) -> Path:
    path = data.resolve().parent / "tools" / name
    if not path.is_file():
        sys.exit(f"{path} is missing. Give --data the folder that has tools/ beside it.")
    return path
