"""The microseconds that each stage of the pipeline takes for a listing, from a cold word table.

Example: python -m benchmarks.stages --data DIR
"""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import msgspec
from benchmarks.evaluation import counted, data_parser, print_table, read
from benchmarks.speed import afresh, started

from aspectmodels import learning, pipeline
from aspectmodels.aspects.finder import AspectBuilder
from aspectmodels.aspects.statuses import StatusReader
from aspectmodels.batches import batched
from aspectmodels.core.records import parse_listing
from aspectmodels.facets.finder import FacetFinder
from aspectmodels.network.encoder import Encoder
from aspectmodels.network.reader import Reader, WordTable
from aspectmodels.storage.model import DomainModel
from aspectmodels.terms.validator import Validator
from aspectmodels.text.analyser import Analyser

LEARNED = 300
# The functions of the real pipeline that make up each stage. A call inside another counts for the inner one.
STAGES: dict[str, list[tuple[object, str]]] = {
    "Tokens and quantities": [(pipeline, "tokenize_batch")],
    "The word table": [(WordTable, "look_up")],
    "The trunk": [(Encoder, "encode")],
    "Its heads": [(Reader, "read")],
    "The domain's evidence": [(pipeline.DomainReader, "evidence")],
    "The second stage": [(Reader, "read_again")],
    "Phrases and spans": [(pipeline, name) for name in ("role_odds", "decode_phrases", "decode_spans")],
    "Status": [(StatusReader, "__init__"), (StatusReader, "read")],
    "Aspects": [(AspectBuilder, "__init__"), (AspectBuilder, "build"), (pipeline, "with_cell_values")],
    "Facets": [(pipeline, "candidates_of"), (FacetFinder, "induced"), (FacetFinder, "complete")],
    "Lemmas and terms": [(Analyser, "lemmatise"), (Validator, "validate")],
    "Count keys": [(pipeline, name) for name in ("reading_keys", "weak_keys", "spelling_keys")],
}
REST = "Events, and the rest"


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._stage, self._since = REST, time.process_time()

    def switch(self, stage: str) -> str:
        """Returns the stage that was running."""
        now, last = time.process_time(), self._stage
        self.seconds[last] += now - self._since
        self._stage, self._since = stage, now
        return last

    def timing(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            outer = self.switch(stage)
            result = function(*arguments)
            self.switch(outer)
            return result

        return timed


def microseconds(rows: list[dict[str, Any]], model: DomainModel, method: str) -> dict[str, int]:
    work, stopwatch = getattr(started(model), method), Stopwatch()
    for stage, functions in STAGES.items():
        for owner, name in functions:
            setattr(owner, name, stopwatch.timing(stage, getattr(owner, name)))
    for batch in batched(map(parse_listing, rows)):
        msgspec.json.encode(work(batch))
    stopwatch.switch(REST)
    seconds = {**stopwatch.seconds, "All": stopwatch.seconds.total()}
    return {stage: round(1e6 * own / len(rows)) for stage, own in seconds.items()}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--domain", default="homes")
    arguments = parser.parse_args()
    rows = read(arguments.data / "listings" / f"{arguments.domain}.jsonl")
    model = learning.induce(counted(rows[:LEARNED]))
    columns = [afresh(microseconds, rows[LEARNED:], model, method) for method in ("extract", "process")]
    table = ([stage, *(own.get(stage, "") for own in columns)] for stage in (*STAGES, REST, "All"))
    print_table("Microseconds a listing", ("", "`extract`", "A worker's analysis"), table)


if __name__ == "__main__":
    main()
