"""How long mining takes, what its budgets do, and whether the miner counts concepts rightly.

python -m benchmarks.mining --data DIR

DIR holds fca/, ate/, terms/ and listings/lodging.jsonl, whose sentences serve as contexts.
"""

import random
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from benchmarks.evaluation import data_parser, print_table, read

from aspectmodels import learning
from aspectmodels.batches import batched
from aspectmodels.core.records import Label, Occurrence, parse_label, parse_listing
from aspectmodels.fca.close_by_one import concepts
from aspectmodels.fca.context import FormalContext
from aspectmodels.fca.hypotheses import minimal_hypotheses
from aspectmodels.resources.pipelines import create_analyser
from aspectmodels.terms.induction import induce_terms
from aspectmodels.terms.labels.evidence import LabelEvidence, label_evidence

KNOWN_CONCEPTS = {"liveinwater": 19, "bob-ross": 3463, "segments": 11878}
SIZES = (1_000, 10_000)


def read_context(path: Path) -> FormalContext:
    """Burmeister's format: a header, the names, then a line of X and . for each object."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = [line for line in lines if line][-int(lines[2]) :]
    return FormalContext([{str(column) for column, cell in enumerate(row) if cell == "X"} for row in rows])


def occurrences(path: Path) -> Iterator[LabelEvidence]:
    """Distinct real sentences, each with one word made the candidate and labelled by the toss of a coin.

    Labels that mean nothing are the hard case: no short hypothesis ends the search early.
    """
    analyser, coin, seen = create_analyser(), random.Random(0), set()
    for listings in batched(map(parse_listing, read(path))):
        for document in analyser.analyse([listing.text for listing in listings], "en"):
            for sentence in document.sentences:
                words = tuple(token.word for token in sentence)
                if len(words) >= 15 and words not in seen:
                    seen.add(words)
                    word = sentence[len(words) // 2]
                    judged = Occurrence(word.start, word.end, coin.random() < 0.5, "candidate")
                    yield label_evidence(Label(len(seen), document.text, (judged,)), document)


def as_stored(labels: list[LabelEvidence]) -> list[LabelEvidence]:
    """Copies with nothing cached, as an induction reads them from the labels table."""
    return msgspec.json.decode(msgspec.json.encode(labels), type=list[LabelEvidence])


def since(started: float) -> str:
    return f"{time.process_time() - started:.2f}"


def hard_contexts() -> Iterator[tuple[str, list[set[str]], list[set[str]]]]:
    coin = random.Random(0)
    dense = [{str(n) for n in range(60) if coin.random() < 0.5} for _ in range(1000)]
    yield "dense: 1,000 objects, half of 60 attributes each", dense[:500], dense[500:]
    everything = {str(n) for n in range(40)}
    yield (
        "contranominal: 2^40 concepts, none a hypothesis",
        [everything - {n} for n in sorted(everything)],
        [everything],
    )


def concept_rows(data: Path) -> Iterator[tuple[object, ...]]:
    for name, known in KNOWN_CONCEPTS.items():
        started = time.process_time()
        found = sum(1 for _ in concepts(read_context(data / "fca" / f"{name}.cxt")))
        if found != known:
            raise SystemExit(f"{name} has {known:,} concepts, and the miner found {found:,}.")
        yield name, f"{found:,}", since(started)


def mining_rows(data: Path) -> Iterator[tuple[object, ...]]:
    labels = list(islice(occurrences(data / "listings" / "lodging.jsonl"), max(SIZES)))
    # Loads the word frequencies, which is no part of mining.
    induce_terms({}, labels[:20], (), "default")
    for size in SIZES:
        for preset in ("paper", "default"):
            fresh, started = as_stored(labels[:size]), time.process_time()
            mined = induce_terms({}, fresh, (), preset).labelled["candidate"]
            count = len(mined.hypotheses or mined.patterns)
            yield f"{len(fresh):,} sentences", preset, f"{count:,}", mined.truncated, since(started)
    for name, positives, negatives in hard_contexts():
        started = time.process_time()
        hypotheses, truncated = minimal_hypotheses(positives, negatives)
        yield name, "paper", f"{len(hypotheses):,}", truncated, since(started)


def relabelling_rows(data: Path) -> Iterator[tuple[object, ...]]:
    for path in (data / "terms" / "senses-train.jsonl", data / "ate" / "semeval14-laptops-train.jsonl"):
        labels = learning.read_labels(create_analyser(), [parse_label(row) for row in read(path)])
        model = learning.induce({}, labels)
        fresh, started = as_stored(labels[1:]), time.process_time()
        learning.relabel(model, {}, fresh)
        yield f"{path.stem}, as one domain", f"{len(labels):,}", since(started)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    print_table("Whole lattices", ("FormalContext", "Concepts", "CPU seconds"), concept_rows(data))
    header = "Context of one candidate", "Preset", "Hypotheses", "Hit its budget", "CPU seconds"
    print_table("Mining", header, mining_rows(data))
    print_table("Mining again after one label goes", ("Set", "Labels", "CPU seconds"), relabelling_rows(data))


if __name__ == "__main__":
    main()
