"""The speed of `extract` and `learn` on one core, in CPU time, against spaCy's parser.

Example: python -m benchmarks.speed --data DIR

A shared machine's speed drifts, so `extract` and the baseline take turns.
"""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import TypeVar

import msgspec
from benchmarks.evaluation import Row, baseline_rate, data_parser, print_table, read

import aspectmodels
from aspectmodels import learning
from aspectmodels.batches import batched, collect_garbage_seldom
from aspectmodels.core import counts
from aspectmodels.core.records import Listing, parse_listing
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser
from aspectmodels.storage.model import DomainModel

DOMAINS = ("realestate", "lodging")
TURNS = 3
# The baseline reads a sample, at even steps through the file.
BASELINE_LISTINGS = 2500

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def afresh(work: Callable[..., Result], *arguments: object) -> Result:
    """In a new process, which has cached nothing."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def started(model: DomainModel) -> Extractor:
    """Start-up is excluded, as in the baseline."""
    extractor = Extractor(model, create_analyser(), version=1)
    extractor.process([Listing("", "This loads the language pipeline.")])
    collect_garbage_seldom()
    return extractor


def extract_seconds(rows: list[Row], model: DomainModel, method: str = "extract") -> float:
    """From decoded rows to encoded events, which is what the baseline times."""
    work = getattr(started(model), method)

    def extract() -> int:
        batches = batched(map(parse_listing, rows))
        return sum(len(msgspec.json.encode(event)) for batch in batches for event in work(batch))

    return timed(extract)[0]


def learn_seconds(rows: list[Row]) -> tuple[float, aspectmodels.Model]:
    started(DomainModel.blank())
    return timed(lambda: aspectmodels.learn(rows))


def induction_seconds(rows: list[Row], model: DomainModel) -> float:
    started(DomainModel.blank())
    analyser = create_analyser()
    total: counts.Counts = {}
    for batch in batched(map(parse_listing, rows)):
        counts.add(
            total, counts.merge(*learning.count_listings(analyser, batch, model.orthography, "default"))
        )
    return timed(lambda: learning.induce(total).digest)[0]


def measure(data: Path, domain: str, limit: int | None) -> list[object]:
    rows = read(data / "listings" / f"{domain}.jsonl")[:limit]
    learning, learned = afresh(learn_seconds, rows)
    learning_a_tenth, _ = afresh(learn_seconds, rows[: len(rows) // 10])
    model, sample = learned.domains[domain], rows[:: max(1, len(rows) // BASELINE_LISTINGS)]
    turns = [
        (baseline_rate(data, sample), len(rows) / afresh(extract_seconds, rows, model)) for _ in range(TURNS)
    ]
    baseline, rate = map(median, zip(*turns, strict=True))
    least, middle, most = sorted(own / other for other, own in turns)
    return [
        f"{len(rows):,}",
        f"{baseline:,.0f}",
        f"{rate:,.0f}",
        f"{middle:.1f}× ({least:.1f} to {most:.1f})",
        f"{len(rows) / afresh(extract_seconds, rows, model, 'process'):,.0f}",
        f"{learning:.0f} s",
        f"{learning / learning_a_tenth:.1f}×",
        f"{afresh(induction_seconds, rows, model):.1f} s",
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--limit", type=int, help="use only this many listings of each file")
    parser.add_argument("--only", choices=DOMAINS, action="append", help="measure only this file")
    arguments = parser.parse_args()
    domains = arguments.only or DOMAINS
    names = (
        "listings",
        "noun chunks, listings a second",
        "`extract`, listings a second",
        "`extract` against noun chunks",
        "a worker's analysis, listings a second",
        "`learn`",
        "`learn` against a tenth of the listings",
        "induction from the counts",
    )
    columns = [measure(arguments.data, domain, arguments.limit) for domain in domains]
    print_table("One core", ("", *domains), zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
