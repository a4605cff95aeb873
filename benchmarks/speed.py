"""The speed of `extract` and `learn` on one core, against spaCy's parser in the same run.

Example: python -m benchmarks.speed --data DIR
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import orjson
from benchmarks.evaluation import Row, data_parser, noun_chunks, print_table, read

import aspectmodels
from aspectmodels import learner
from aspectmodels.batches import batched, collect_garbage_seldom
from aspectmodels.core import counts
from aspectmodels.core.records import parse_listing
from aspectmodels.extractor import Extractor
from aspectmodels.model import DomainModel
from aspectmodels.pipelines import create_analyser
from aspectmodels.text.analyser import Analyser

DOMAINS = ("realestate", "lodging")

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def loaded_analyser() -> Analyser:
    """Start-up is excluded, as in the baseline. A new analyser has cached nothing."""
    analyser = create_analyser()
    analyser.analyse(["Ready"], "en")
    return analyser


def extract_seconds(rows: list[Row], model: DomainModel) -> float:
    """From decoded rows to encoded events, which is what the baseline times."""
    extractor = Extractor(model, loaded_analyser(), version=1)

    def extract() -> int:
        batches = batched(map(parse_listing, rows))
        return sum(len(msgspec.json.encode(event)) for batch in batches for event in extractor.extract(batch))

    return timed(extract)[0]


def induction_seconds(rows: list[Row], model: DomainModel) -> float:
    analyser = loaded_analyser()
    total: counts.Counts = {}
    for batch in batched(map(parse_listing, rows)):
        counts.add(
            total, counts.merge(*learner.count_listings(analyser, batch, model.orthography, "default"))
        )
    return timed(lambda: learner.induce(total).digest)[0]


def measure(data: Path, domain: str, limit: int | None) -> list[object]:
    rows = read(data / "listings" / f"{domain}.jsonl")[:limit]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "listings.jsonl")
        path.write_bytes(b"\n".join(map(orjson.dumps, rows)))
        _, baseline = noun_chunks(data, path)
    learning, learned = timed(lambda: aspectmodels.learn(rows))
    learning_a_tenth, _ = timed(lambda: aspectmodels.learn(rows[: len(rows) // 10]))
    model = learned.domains[domain]
    extracting = extract_seconds(rows, model)
    return [
        f"{len(rows):,}",
        f"{baseline:,.0f}",
        f"{len(rows) / extracting:,.0f}",
        f"{len(rows) / extracting / baseline:.1f}×",
        f"{learning:.1f} s",
        f"{learning / extracting:.1f}×",
        f"{learning / learning_a_tenth:.1f}×",
        f"{induction_seconds(rows, model):.1f} s",
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--limit", type=int, help="use only this many listings of each file")
    parser.add_argument("--only", choices=DOMAINS, action="append", help="measure only this file")
    arguments = parser.parse_args()
    loaded_analyser()
    collect_garbage_seldom()
    domains = arguments.only or DOMAINS
    names = (
        "listings",
        "noun chunks, listings a second",
        "`extract`, listings a second",
        "`extract` against noun chunks",
        "`learn`",
        "`learn` against `extract`",
        "`learn` against a tenth of the listings",
        "induction from the counts",
    )
    columns = [measure(arguments.data, domain, arguments.limit) for domain in domains]
    print_table("One core", ("", *domains), zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
