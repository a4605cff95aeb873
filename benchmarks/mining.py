"""How long mining takes, what its budgets do, and whether the miner counts concepts rightly.

python benchmarks/mining.py --data DIR

DIR holds listings/lodging.jsonl, whose sentences serve as contexts, and fca/*.cxt.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from aspectmodels.batches import batched
from aspectmodels.records import Label, Occurrence, parse_listing
from aspectmodels.terms.close_by_one import concepts
from aspectmodels.terms.context import Context
from aspectmodels.terms.evidence import LabelEvidence, label_evidence
from aspectmodels.terms.hypotheses import minimal_hypotheses
from aspectmodels.terms.induction import induce_terms
from aspectmodels.text.analyser import Analyser
from aspectmodels.text.document import Document

KNOWN_CONCEPTS = {"liveinwater": 19, "bob-ross": 3463, "segments": 11878}
SECONDS_ALLOWED = {1_000: 1, 10_000: 15}


def read_context(path: Path) -> Context:
    """Burmeister's format: a header, the names, then a line of X and . for each object."""
    lines = path.read_text(encoding="utf-8").splitlines()
    rows = [line for line in lines if line][-int(lines[2]) :]
    return Context([{str(column) for column, cell in enumerate(row) if cell == "X"} for row in rows])


def occurrences(path: Path) -> Iterator[LabelEvidence]:
    """Distinct real sentences, each with one word made the candidate and labelled by the toss of a coin.

    Labels that mean nothing are the hard case: no short hypothesis ends the search early.
    """
    analyser, coin, seen = Analyser(), random.Random(0), set()
    with path.open(encoding="utf-8") as lines:
        for listings in batched(parse_listing(json.loads(line)) for line in lines):
            for document in analyser.analyse([listing.text for listing in listings], "en"):
                for sentence in document.sentences:
                    words = tuple(token.word for token in sentence)
                    if len(words) >= 15 and words not in seen:
                        seen.add(words)
                        word = sentence[len(words) // 2]
                        judged = Occurrence(word.start, word.end, coin.random() < 0.5, "candidate")
                        label = Label(len(seen), document.text, (judged,))
                        yield label_evidence(label, Document(document.text, "en", [sentence]))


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


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args(arguments).data
    missed = []

    print("| Context | Concepts | Known | CPU seconds |\n|---|--:|--:|--:|")
    for name, known in KNOWN_CONCEPTS.items():
        started = time.process_time()
        found = sum(1 for _ in concepts(read_context(data / "fca" / f"{name}.cxt")))
        print(f"| {name} | {found:,} | {known:,} | {time.process_time() - started:.2f} |")
        missed += [name] * (found != known)

    print("\n| Occurrences | Preset | Hypotheses | Budget hit | CPU seconds |\n|---|---|--:|---|--:|")
    labels = list(islice(occurrences(data / "listings" / "lodging.jsonl"), max(SECONDS_ALLOWED)))
    for size, allowed in SECONDS_ALLOWED.items():
        for preset in ("paper", "default"):
            started = time.process_time()
            mined = induce_terms({}, labels[:size], (), preset).labelled["candidate"]
            seconds = time.process_time() - started
            count, cut = len(mined.hypotheses or mined.patterns), "yes" if mined.truncated else "no"
            print(f"| {len(labels[:size]):,} | {preset} | {count:,} | {cut} | {seconds:.2f} |", flush=True)
            missed += [f"{size:,} occurrences in {allowed} s ({preset})"] * (seconds > allowed)
    for name, positives, negatives in hard_contexts():
        started = time.process_time()
        hypotheses, truncated = minimal_hypotheses(positives, negatives)
        seconds, cut = time.process_time() - started, "yes" if truncated else "no"
        print(f"| {name} | paper | {len(hypotheses):,} | {cut} | {seconds:.2f} |", flush=True)
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
